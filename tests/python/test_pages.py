"""Pages and animations, as a browser shows them."""

import html
import os
import re
import sys
import types
import unittest
from pathlib import Path
from unittest import mock

import onnx
import torch

import tensorscope
from tests.python import browser
from tests.python.support import InScratchFolder, call, refusal

RESOURCES = Path(__file__).resolve().parents[2] / "resources"
BOOT = ["--input", RESOURCES / "samples/pictures/boot.png"]
HOSTILE = '</script><script>window.ran = 1</script><img src=x onerror="window.ran = 1"><!--'
LESSON = """# A product

With $y = W x$, and ![a boot](boot.png).

```formula
W = [[1, 0, 2], [-1, 3, 1]]
x = [2, 1, 1]
y = W @ x
L = sum(y * y)
```

```question
ask: What is the gradient of y?
check: grad(y)
hint: The slope of a square.
why: Twice y.
```

```question
ask: What is L?
check: L
```
"""


def export(source, *flags, out="page.html"):
    return call("export", source, *flags, "--backend", "cpu", "--out", out)["bytes"]


@unittest.skipUnless(browser.PROGRAM or os.environ.get("TENSORSCOPE_REQUIRE_PYTHON"), "There is no chromium.")
class Pages(InScratchFolder):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.tab = browser.Browser()
        cls.addClassCleanup(cls.tab.close)

    def assert_was_quiet(self):
        self.assertEqual((self.tab.requests, self.tab.errors), ([self.tab.address], []))
        self.assertIsNone(self.tab.value("window.ran"))

    def titles_of_walk(self):
        """Steps from the start of the forward pass to the end of the backward one."""
        self.tab.click("#forward")
        titles = []
        while True:
            titles.append(self.tab.value("document.querySelector('#card svg')?.getAttribute('aria-label')"))
            position = (self.tab.value("document.body.className"), self.tab.text("#position"))
            self.tab.press("ArrowRight")
            if position == (self.tab.value("document.body.className"), self.tab.text("#position")):
                return titles

    def point_at_last_tile(self, across):
        place = f"""(() => {{
            const stop = data.passes[document.body.className][document.getElementById("slider").value];
            const [x, y, width, height] = stop.card.tiles.at(-1).rect;
            const onScreen = document.querySelector("#card svg").getScreenCTM();
            return new DOMPoint(x + {across} * width, y + height / 2).matrixTransform(onScreen).toJSON();
        }})()"""
        point = self.tab.value(place)
        self.tab.point(point["x"], point["y"])

    def test_a_lesson_steps_and_checks_its_questions(self):
        Path("boot.png").write_bytes(BOOT[1].read_bytes())
        Path("lesson.md").write_text(LESSON)
        export("lesson.md")
        tab = self.tab
        tab.open("page.html")
        self.assertEqual(tab.value("document.querySelector('article img').naturalWidth"), 28)
        self.assertEqual(tab.value("document.querySelector('article svg').getAttribute('aria-label')"), "y = W x")

        tab.type(".question input", "-8, -4")
        self.assertIn("sign", tab.text(".verdict"))
        tab.click(".help")
        self.assertIn("slope of a square", tab.text(".hint"))
        self.assertEqual(tab.value("document.querySelectorAll('.question').length"), 1)
        tab.type(".question input", "2*4, sqrt(16)")
        self.assertIn("Right", tab.text(".verdict"))
        self.assertFalse(tab.value("document.querySelector('.why').hidden"))
        self.assertEqual(tab.value("document.querySelectorAll('.question').length"), 2)

        self.assertEqual(tab.text("#position"), "Step 0 of 3")
        self.assertNotIn("[4, 12, 20]", tab.text("#graph"))
        for _ in range(3):
            tab.click("#step")
        self.assertIn("[4, 12, 20]", tab.text("#graph"))
        self.assertEqual(tab.text("pre .current"), "y = W @ x")
        self.point_at_last_tile(0.9)
        self.assertEqual(tab.text("#cell .worked"), "= 2 × 8 + 1 × 4 = 20")
        self.assertEqual(tab.value("document.querySelectorAll('.read').length"), 4)
        tab.click("#undo")
        self.assertNotIn("[4, 12, 20]", tab.text("#graph"))
        self.assert_was_quiet()

    def test_every_built_in_lesson_is_under_a_megabyte(self):
        for lesson in sorted((RESOURCES / "lessons").glob("*.md")):
            with self.subTest(lesson.name):
                self.assertLess(export(lesson), 1_000_000)
                self.tab.open("page.html")
                self.assertEqual(self.tab.text("h1"), lesson.read_text().splitlines()[0][2:])
                self.assertTrue(self.tab.value("document.querySelector('#stage svg') !== null"))
                self.assert_was_quiet()

    def test_training_scrubs_by_step(self):
        export(RESOURCES / "lessons/09-training.md")
        self.tab.open("page.html")
        last = (self.tab.text("#plots output"), self.tab.value("document.querySelector('#plots svg').innerHTML"))
        self.tab.click("#plots input")
        self.assertNotEqual(self.tab.text("#plots output"), last[0])
        self.assertNotEqual(self.tab.value("document.querySelector('#plots svg').innerHTML"), last[1])
        self.tab.click("#step")
        self.assertEqual(self.tab.value("['plots', 'graph'].map(id => byId(id).hidden)"), [True, False])

    def test_the_cnn_has_a_card_for_each_step_of_both_passes(self):
        model = RESOURCES / "samples/fashion-cnn.onnx"
        export(model, *BOOT)
        self.tab.open("page.html")
        titles = [title for title in self.titles_of_walk() if title]
        operators = [node.op_type for node in onnx.load(model).graph.node]
        self.assertEqual([re.search(r": (\w+),", title)[1] for title in titles], operators + operators[::-1])
        self.assert_was_quiet()

    def test_the_language_sample_steps_through_its_blocks(self):
        export(RESOURCES / "samples/tiny-llama.gguf", "--text", "the lamp")
        self.tab.open("page.html")
        for name in ("forward", "backward"):
            self.tab.click(f"#{name}")
            self.tab.click("[aria-label^='model / layers.1 / self_attn / q_proj']")
            self.assertIn("q_proj", self.tab.text("#card"))
            self.assertEqual("∂" in self.tab.text("#card"), name == "backward")
            before = self.tab.text("#position")
            self.tab.click("#step")
            self.assertNotEqual(self.tab.text("#position"), before)
        self.assert_was_quiet()

    def test_a_page_opens_at_the_first_nan(self):
        model = RESOURCES / "samples/fashion-broken.onnx"
        export(model, *BOOT)
        self.tab.open("page.html")
        self.assertIn("NaN", self.tab.text("#graph"))
        self.tab.click("#undo")
        self.assertNotIn("first", self.tab.text("#graph"))

    def test_names_and_prose_stay_text(self):
        x, y = (onnx.helper.make_tensor_value_info(name + HOSTILE, onnx.TensorProto.FLOAT, [2]) for name in "xy")
        node = onnx.helper.make_node("Relu", [x.name], [y.name], name=HOSTILE.replace("/", "") + "\x01")
        name = "<img src=x onerror=window.ran=1>.onnx"
        onnx.save(onnx.helper.make_model(onnx.helper.make_graph([node], HOSTILE, [x], [y])), name)
        export(name)
        self.tab.open("page.html")
        self.assertEqual(self.tab.text("h1"), name)
        self.assertEqual(len(self.titles_of_walk()), 3)
        self.assert_was_quiet()

        Path("drawing.svg").write_text('<svg xmlns="http://www.w3.org/2000/svg" onload="top.ran = 1"/>')
        Path("secret.txt").write_text("not for the class")
        Path("lesson.md").write_text(f"""# {HOSTILE}

{HOSTILE}

[a](javascript:window.ran=1) ![b](http://localhost/b.png) ![" onload="window.ran=1](drawing.svg) ![c](secret.txt)
$\\text{{"><img src=x onerror=window.ran=1>}}$

```js
console.log({HOSTILE!r}); plot({HOSTILE!r}, 1)
```

```question
ask: {HOSTILE}
check: 1
why: {HOSTILE}
```
""")
        export("lesson.md")
        self.tab.open("page.html")
        self.assertIn(HOSTILE, self.tab.text("article"))
        self.assertEqual(self.tab.value("document.scripts.length"), 2)
        self.assertEqual(self.tab.value("document.querySelectorAll('a, [onerror], [onload]').length"), 0)
        self.assertEqual(self.tab.value("document.images.length"), 1)
        self.assert_was_quiet()

    def test_show_displays_a_page_in_a_notebook(self):
        shell = types.SimpleNamespace(kernel=object(), display_pub=mock.Mock())
        sys.modules["IPython"] = types.SimpleNamespace(get_ipython=lambda: shell)
        self.addCleanup(sys.modules.pop, "IPython")
        tensorscope.show(torch.nn.Linear(3, 2), (torch.ones(1, 3),), loss=torch.sum)
        frame = shell.display_pub.publish.call_args.args[0]["text/html"]
        Path("page.html").write_text(html.unescape(re.fullmatch('<iframe [^>]*srcdoc="([^"]*)"></iframe>', frame)[1]))
        self.tab.open("page.html")
        self.assertTrue(any("linear" in title for title in self.titles_of_walk() if title))
        self.assert_was_quiet()

    def test_an_animation_has_a_frame_for_each_stop(self):
        Path("square.formula").write_text("x = 3\ny = x * x\nL = tanh(y)")
        export("square.formula", out="steps.gif")
        Path("page.html").write_text("<img src='steps.gif'>")
        self.tab.open("page.html")
        self.assertEqual(self.tab.value("document.images[0].naturalWidth"), 1280)
        frames = re.findall(rb"\x21\xf9\x04.{4}\x00\x2c", Path("steps.gif").read_bytes(), re.DOTALL)
        self.assertEqual(len(frames), 2 + 1 + 2)

    def test_what_cannot_be_exported_is_refused(self):
        Path("broken.formula").write_text("x = 1\ny = (")
        self.assertIn("broken.formula:2", refusal("export", "broken.formula", "--out", "page.html"))
        self.assertIn(".html", refusal("export", "broken.formula", "--out", "page.pdf"))
        self.assertFalse(Path("page.html").exists())
