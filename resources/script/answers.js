// The judge of a lesson's answers, for the window, the command line and pages alike. It is no part of the prelude.
//
// judgeAnswer(typed, right, choices) gives {verdict, message}. `right` is a list of numbers, which may be texts such
// as "NaN" or "-Infinity". With `choices`, their count, it holds the right one's index, and `typed` is a letter.
// The verdict is "open", "unreadable", "wrong" or "right". The message is plain text, and says what is amiss.

var judgeAnswer = (function () {
    "use strict";

    const longestText = 100000;
    const deepestNesting = 100;

    const constants = new Map([
        ["pi", Math.PI], ["π", Math.PI], ["e", Math.E], ["nan", NaN], ["inf", Infinity], ["infinity", Infinity],
        ["∞", Infinity],
    ]);
    const functions = new Map([
        ["sqrt", Math.sqrt], ["√", Math.sqrt], ["exp", Math.exp], ["log", Math.log], ["ln", Math.log],
        ["log2", Math.log2], ["log10", Math.log10], ["sin", Math.sin], ["cos", Math.cos], ["tan", Math.tan],
        ["tanh", Math.tanh], ["abs", Math.abs], ["sigmoid", x => 1 / (1 + Math.exp(-x))], ["tensor", x => x],
        ["array", x => x],
    ]);
    const operators = {
        "+": (a, b) => a + b, "-": (a, b) => a - b, "*": (a, b) => a * b, "/": (a, b) => a / b, "^": Math.pow,
    };

    function refuse(message) {
        throw {unreadable: message};
    }

    function tokensOf(text) {
        const plain = text.toLowerCase().replace(/\b(np|numpy|torch|math)\./g, "").replace(/[−–]/g, "-")
            .replace(/\*\*/g, "^").replace(/[×·⋅]/g, "*").replace(/÷/g, "/").replace(/²/g, "^2").replace(/³/g, "^3");
        const pattern = /(\d+\.?\d*|\.\d+)(e[-+]?\d+)?|log2\b|log10\b|[a-z]+|\S/g;
        const tokens = [];
        for (let match = pattern.exec(plain); match !== null; match = pattern.exec(plain)) {
            tokens.push({
                text: match[0] === "x" ? "*" : match[0],
                isNumber: match[1] !== undefined,
                isSpaced: /\s/.test(plain.charAt(match.index - 1)),
            });
        }
        return tokens;
    }

    // Every value is a flat list, and a single number broadcasts.
    function combine(sign, a, b) {
        if (a.length !== b.length && a.length !== 1 && b.length !== 1)
            refuse("Two of its lists differ in length.");
        return (a.length >= b.length ? a : b).map((_, i) => operators[sign](a[i % a.length], b[i % b.length]));
    }

    // With `signsSeparate`, "1 -2" is two numbers.
    function numbersIn(text, signsSeparate) {
        const tokens = tokensOf(text);
        const end = {text: ""};
        let at = 0;
        let depth = 0;

        function peek(ahead) {
            return tokens[at + (ahead || 0)] || end;
        }
        function takes(signs) {
            return peek().text.length === 1 && signs.includes(peek().text) ? tokens[at++].text : "";
        }
        function list(closing) {
            const numbers = [];
            while (peek() !== end && peek().text !== closing) {
                if (!takes(",;"))
                    sum().forEach(number => numbers.push(number));
            }
            if (closing !== "" && !takes(closing))
                refuse("A bracket is not closed.");
            if (numbers.length === 0)
                refuse("");
            return numbers;
        }
        function sum() {
            let value = product();
            while (peek().text === "+" || peek().text === "-") {
                if (signsSeparate && peek().isSpaced && !peek(1).isSpaced)
                    break;
                value = combine(takes("+-"), value, product());
            }
            return value;
        }
        function product() {
            let value = signed();
            for (;;) {
                const next = peek();
                const isImplied =
                    !next.isSpaced && (next.text === "(" || constants.has(next.text) || functions.has(next.text));
                const sign = takes("*/") || (isImplied ? "*" : "");
                if (sign === "")
                    return value;
                value = combine(sign, value, signed());
            }
        }
        function nested(read) {
            if (++depth > deepestNesting)
                refuse("It is nested too deeply.");
            const value = read();
            depth--;
            return value;
        }
        function signed() {
            const sign = takes("+-");
            if (sign !== "")
                return combine(sign, [0], nested(signed));
            const base = combine("/", nested(operand), [takes("%") ? 100 : 1]);
            return takes("^") ? combine("^", base, nested(signed)) : base;
        }
        function operand() {
            const token = peek();
            if (token === end)
                refuse("It ends too early.");
            at++;
            if (token.isNumber)
                return [Number(token.text)];
            if (token.text === "(" || token.text === "[")
                return list(token.text === "(" ? ")" : "]");
            if (constants.has(token.text))
                return [constants.get(token.text)];
            if (!functions.has(token.text))
                refuse(`“${token.text.slice(0, 20)}” cannot stand there.`);
            return nested(operand).map(number => functions.get(token.text)(number));
        }
        return list("");
    }

    // The count that is asked for tells a decimal comma from a separator, and the shape 2×3 from a product.
    function read(text, count) {
        const readings = [
            [text, count > 1], [text, false], [text.replace(/(\d),(?=\d)/g, "$1."), count > 1],
            [text.replace(/(\d)\s*[×x]\s*(?=\d)/g, "$1, "), true],
        ];
        if (count === 1)
            readings.unshift(readings[2]);
        let fault = null;
        for (const reading of readings) {
            try {
                const numbers = numbersIn(reading[0], reading[1]);
                if (numbers.length === count)
                    return numbers;
                fault = fault === null ? "" : fault;
            } catch (error) {
                if (error.unreadable === undefined)
                    throw error;
                fault = fault === null ? error.unreadable : fault;
            }
        }
        const wanted = count === 1 ? "Type a number, or arithmetic such as 2*(0.3-1)."
                                   : `Type ${count} numbers, with commas between.`;
        return refuse(`${fault} ${wanted}`.trim());
    }

    // Within 1%, or the rounding to two decimals and two digits.
    function isClose(given, right) {
        if (!Number.isFinite(given) || !Number.isFinite(right))
            return given === right || (Number.isNaN(given) && Number.isNaN(right));
        // float32 leaves a trace where the answer is nought, and so does the learner's arithmetic.
        if (given === 0 || (Math.abs(given) < 1e-15 && right === 0))
            return Math.abs(right) < 1e-6;
        if (Number.isInteger(given) && Number.isInteger(right))
            return given === right;
        const rounding = Math.min(0.005, 0.5 * Math.pow(10, Math.floor(Math.log10(Math.abs(right))) - 1));
        return Math.abs(given - right) <= Math.max(0.01 * Math.abs(right), 1.001 * rounding);
    }

    function judgeNumbers(given, right) {
        const correct = given.filter((number, i) => isClose(number, right[i])).length;
        if (correct === right.length)
            return {verdict: "right", message: ""};
        if (given.every((number, i) => isClose(Math.abs(number), Math.abs(right[i])))) {
            return {
                verdict: "wrong",
                message: right.length === 1 ? "Nearly: check the sign." : "Nearly: check the signs.",
            };
        }
        const progress = `Not yet: ${correct} of the ${right.length} ${correct === 1 ? "is" : "are"} right.`;
        return {verdict: "wrong", message: correct > 0 ? progress : "Not yet. Try again, or step and watch."};
    }

    function judgeChoice(letter, right, choices) {
        const index = letter.length === 1 ? letter.toUpperCase().charCodeAt(0) - "A".charCodeAt(0) : -1;
        if (index < 0 || index >= choices)
            refuse("Give the letter of a choice.");
        return index === right ? {verdict: "right", message: ""} : {verdict: "wrong", message: "Not that one."};
    }

    return function (typed, right, choices) {
        const text = String(typed).trim();
        const numbers = Array.from(right, Number);
        if (text === "")
            return {verdict: "open", message: ""};
        try {
            if (text.length > longestText)
                refuse(`An answer has at most ${longestText} characters.`);
            return choices > 0 ? judgeChoice(text, numbers[0], choices)
                               : judgeNumbers(read(text, numbers.length), numbers);
        } catch (error) {
            if (error.unreadable === undefined)
                throw error;
            return {verdict: "unreadable", message: error.unreadable};
        }
    };
})();
