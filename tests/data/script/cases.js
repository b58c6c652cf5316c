// Checks the script API against PyTorch. `const cases = …;` with the text of cases.json goes before this line.
// tests/makers/record_script_cases.py records that file, and describes its fields.

const absoluteTolerance = 1e-5;
const relativeTolerance = 1e-4;

function compare(what, found, shape, nested) {
    if (found.shape.join() !== shape.join())
        throw new Error(`${what} has the shape [${found.shape}], not [${shape}]`);
    const values = [found.toArray()].flat(Infinity);
    [nested].flat(Infinity).forEach((wanted, i) => {
        if (!(Math.abs(values[i] - wanted) <= absoluteTolerance + relativeTolerance * Math.abs(wanted)))
            throw new Error(`${what} has ${values[i]} at ${i}, not ${wanted}`);
    });
}

function check(each) {
    const inputs = each.inputs.map(values => tensor(values).requiresGrad());
    const letters = inputs.map((_, i) => "abcdefgh"[i]);
    const output = new Function(...letters, `return ${each.code};`)(...inputs);
    if (output.dtype !== each.dtype)
        throw new Error(`the output is ${output.dtype}, not ${each.dtype}`);
    compare("the output", output, each.shape, each.output);
    if (each.gradients === undefined)
        return;
    const gradients = output.mul(tensor(each.weights)).sum().backward();
    inputs.forEach((x, i) => compare(`the gradient of ${letters[i]}`, gradients.wrt(x), x.shape, each.gradients[i]));
}

let passed = 0;
for (const each of cases) {
    try {
        check(each);
        passed++;
    } catch (error) {
        console.log(`${each.name}: ${error.message}`);
    }
}
console.log(`${passed} of ${cases.length} cases pass`);
