// A script's or a lesson's part of a page: the text, the code, the questions and the plots.

/** The HTML was made of Markdown, in which raw HTML stays text. */
function appendProse(parent, html, className = "") {
    const prose = append(parent, "div", className);
    prose.innerHTML = html;
    return prose;
}

function appendLines(parent, lines) {
    const block = append(parent, "pre");
    return lines.map(line => append(block, "span", "", line));
}

/** The next comes once this one is settled, as it may give the answer away. */
function appendQuestion(parent, questions, number) {
    const question = questions[number];
    const card = append(parent, "section", "question");
    append(card, "p", "fixed", `Question ${number + 1} of ${questions.length}`);
    appendProse(card, question.ask);
    const row = append(card, "div", "answer");
    const hints = append(card, "div");
    const verdict = append(card, "p", "verdict");
    verdict.setAttribute("role", "status");
    const why = appendProse(card, question.why, "why");
    why.hidden = true;

    const settle = () => {
        why.hidden = false;
        help.hidden = true;
        if (card === parent.lastChild && number + 1 < questions.length)
            appendQuestion(parent, questions, number + 1);
    };
    const check = typed => {
        const judged = judgeAnswer(typed, question.right, question.choices.length);
        const isRight = judged.verdict === "right";
        card.classList.toggle("right", isRight);
        verdict.textContent = isRight ? "✓ Right." : judged.message;
        if (isRight)
            settle();
        card.scrollIntoView({block: "nearest"});
    };
    question.choices.forEach((choice, index) => {
        const letter = String.fromCharCode("A".charCodeAt(0) + index);
        const button = append(row, "button", "choice");
        append(button, "b", "", letter);
        appendProse(button, choice);
        button.onclick = () => {
            for (const other of row.children)
                other.classList.toggle("chosen", other === button);
            check(letter);
        };
    });
    if (question.choices.length === 0) {
        const field = Object.assign(append(row, "input"), {type: "text", placeholder: "Your answer"});
        field.setAttribute("aria-label", "Your answer");
        field.onkeydown = event => { if (event.key === "Enter") check(field.value); };
        append(row, "button", "check", "Check").onclick = () => check(field.value);
    }

    // One button gives the hints in turn, and then the answer.
    const help = append(row, "button", "help", question.hints.length > 0 ? "Hint" : "Show");
    help.onclick = () => {
        const given = hints.children.length;
        if (given < question.hints.length) {
            appendProse(hints, question.hints[given], "hint");
            help.textContent = given + 1 < question.hints.length ? "Hint" : "Show";
        } else {
            verdict.textContent = `The answer is ${question.answer}.`;
            settle();
        }
    };
}

const leadsWithPlots = data.script?.frames.length > 1 || data.script?.frames[0]?.plots.some(plot => plot.large);

function showPlots(frames) {
    const section = byId("plots");
    const {plots} = frames[0];
    section.hidden = false;
    const row = append(section, "div", plots.length <= 2 && plots[0].width > 1.7 * plots[0].height ? "row wide" : "row");
    const canvases = plots.map(
        (plot, index) => appendCanvas(row, plot, {role: "img", "aria-label": plot.title, class: index === 0 && leadsWithPlots ? "large" : ""}));
    const player = append(section, "div", "player");
    player.hidden = frames.length < 2;
    const play = append(player, "button", "", "Play");
    const slider = Object.assign(append(player, "input"), {type: "range", min: 0, max: frames.length - 1});
    slider.setAttribute("aria-label", "Training step");
    const label = append(player, "output");

    let timer = 0;
    const show = index => {
        slider.value = index;
        label.textContent = `step ${frames[index].step}`;
        canvases.forEach((canvas, plot) => draw(canvas, frames[index].plots[plot]));
    };
    const pause = () => {
        clearInterval(timer);
        timer = 0;
        play.textContent = "Play";
    };
    play.onclick = () => {
        if (timer !== 0)
            return pause();
        show(slider.valueAsNumber + 1 < frames.length ? slider.valueAsNumber : 0);
        play.textContent = "Pause";
        timer = setInterval(() => slider.valueAsNumber + 1 < frames.length ? show(slider.valueAsNumber + 1) : pause(), 400);
    };
    slider.oninput = () => {
        pause();
        show(slider.valueAsNumber);
    };
    show(frames.length - 1);
}

/** Gives the elements of the code's lines. */
function showScript(script) {
    const article = byId("lesson");
    article.hidden = false;
    appendProse(article, script.before);
    // A long listing would push a lesson's questions out of sight.
    const code = script.code.trimEnd().split("\n");
    const listing = code.length > 12 && script.before !== "" ? append(article, "details") : article;
    if (listing !== article)
        append(listing, "summary", "", "The code");
    const lines = appendLines(listing, code);
    if (script.console.length > 0)
        appendLines(article, script.console);
    append(article, "p", "fixed", "This page is a recording. To change the numbers, open the file in Tensorscope.");
    if (script.questions.length > 0)
        appendQuestion(append(article, "div"), script.questions, 0);
    appendProse(article, script.after);
    if (script.frames.length > 0)
        showPlots(script.frames);
    return lines;
}

const codeLines = data.script ? showScript(data.script) : [];
