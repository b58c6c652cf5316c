// Gradients, rules of one's own, the numerical check, and optimisers.

class Gradients {
    constructor(pass) {
        this._pass = pass;
    }

    /// The gradient with respect to a tensor, which can be differentiated in its turn.
    wrt(x) {
        let handle = handleOf(x);
        // An optimiser's step gives a parameter new values, and its gradient belongs to the old ones.
        if (x._before !== undefined && !autodiff.reaches(this._pass, handle) && autodiff.reaches(this._pass, x._before))
            handle = x._before;
        return wrap(autodiff.wrt(this._pass, handle, here()));
    }
}

/// A tensor's gradient in the latest backward pass.
function grad(x) {
    expect(state.lastPass !== null, "there is no gradient before backward() has been called");
    return state.lastPass.wrt(x);
}

/// Calls a function whose results need no gradient and are left out of the graph, and gives what it gives.
function noGrad(work) {
    return counting("hidden", () => counting("withoutGradients", work));
}

// Nothing if the rule takes a number out of dy, which the trace would keep whatever gradient came later.
function tracedRule(dy, rule) {
    const outer = state.probe;
    state.probe = {tensors: new Set([dy]), isRead: false};
    try {
        const gradients = counting("muted", () => rule(dy));
        return state.probe.isRead ? [] : gradients;
    } finally {
        state.probe = outer;
    }
}

/// A function with its own gradient: backward(dy, y, ...inputs) gives the gradient of each input.
function withGradient(name, forward, backward) {
    const gradientsFor = (dy, y, inputs) => {
        const given = counting("hidden", () => backward(dy, y, ...inputs));
        const list = Array.isArray(given) ? given : [given];
        expect(list.length === inputs.length,
            `${name}: the rule gave ${list.length} gradients for ${inputs.length} inputs`);
        return list.map((gradient, i) => {
            if (gradient === null)
                return counting("hidden", () => inputs[i].mul(0))._handle;
            expect(gradient instanceof Tensor, `${name}: the rule must give a tensor, or null, for each input`);
            expect(shapeText(gradient.shape) === shapeText(inputs[i].shape),
                `${name}: the rule gave a gradient of ${shapeText(gradient.shape)} for input ${i + 1}, `
                    + `which is ${shapeText(inputs[i].shape)}`);
            return handleOf(gradient);
        });
    };
    const rule = autodiff.keep((dy, y, inputs) => gradientsFor(wrap(dy), wrap(y), inputs.map(wrap)));
    return (...given) => {
        const inputs = given.map(each => wrap(operandOf(asTensor(each))));
        const y = counting("hidden", () => forward(...inputs));
        expect(y instanceof Tensor, `${name}: the forward function must give a tensor`);
        // One use of the rule is traced, so that the graph can go backward without the script.
        const probe = autodiff.probe(handleOf(y));
        const gradients = tracedRule(wrap(probe), dy => gradientsFor(dy, y, inputs));
        return wrap(autodiff.withRule(name, inputs.map(handleOf), handleOf(y), rule, probe, gradients, here()));
    };
}

/// Compares a function's gradients with finite differences in float64: {ok, error, input, index, computed, numerical}.
function checkGradient(f, inputs, options = {}) {
    return counting("hidden", () => {
        const exact = [].concat(inputs).map(x => asTensor(x).detach().to("cpu").cast("float64").requiresGrad());
        // Random weights, as a plain sum would hide the faults that cancel.
        const y = f(...exact);
        const weights = randn(y.shape, {seed: 1, dtype: "float64"});
        const gradients = y.mul(weights).sum().backward();
        const valueWith = (input, index, step) => {
            const moved = exact[input].detach();
            moved.T[index] += step;
            return f(...exact.map((x, i) => i === input ? moved : x)).mul(weights).sum().item();
        };
        let worst = {ok: true, error: 0};
        exact.forEach((x, input) => {
            const computed = cellsOf(gradients.wrt(x));
            const largest = computed.reduce((most, each) => Math.max(most, Math.abs(each) || 0), 0);
            const count = Math.min(computed.length, options.cells ?? 64);
            for (let i = 0; i < count; i++) {
                const index = Math.floor(i * computed.length / count);
                const step = 1e-6 * Math.max(1, Math.abs(cellsOf(x)[index]));
                const numerical = (valueWith(input, index, step) - valueWith(input, index, -step)) / (2 * step);
                const error = Math.abs(computed[index] - numerical)
                    / Math.max(Math.abs(computed[index]), Math.abs(numerical), 1e-2 * largest, 1e-4);
                if (!(error < worst.error) && !Number.isNaN(worst.error))
                    worst = {
                        ok: error < (options.tolerance ?? 1e-4),
                        error,
                        input,
                        index,
                        computed: computed[index],
                        numerical
                    };
            }
        });
        return worst;
    });
}

class Optimiser {
    constructor(parameters, options, isAdam) {
        this.parameters = parameters instanceof Model ? parameters.parameters() : [].concat(parameters);
        expect(this.parameters.every(each => each instanceof Tensor && each.needsGradient),
            "an optimiser's parameters are tensors on which requiresGrad() was called");
        const settings = typeof options === "number" ? {lr: options} : options;
        expectOptions(isAdam ? "Adam" : "SGD", settings, isAdam ? "lr: number" : "lr: number, momentum: number");
        expect(isAdam || settings.lr !== undefined, "SGD needs a learning rate, as in new SGD(parameters, {lr: 0.01})");
        this.lr = settings.lr ?? 0.001;
        this.momentum = settings.momentum ?? 0;
        this._isAdam = isAdam;
        this._memory = autodiff.optimiser();
    }

    /// Moves an optimiser's parameters once, given loss.backward() or the loss itself.
    step(gradients) {
        const pass = gradients instanceof Tensor ? gradients.backward() : gradients;
        expect(pass instanceof Gradients, "step() takes what backward() gives");
        const next = autodiff.step(
            this._memory, this._isAdam, this.lr, this.momentum, pass._pass, this.parameters.map(handleOf));
        this.parameters.forEach((each, i) => become(each, next[i]));
    }
}

/// Gradient descent on a model or a list of tensors; options: lr, momentum.
class SGD extends Optimiser {
    constructor(parameters, options = {}) {
        expectConstructor("SGD", arguments);
        super(parameters, options, false);
    }
}

/// Adam on a model or a list of tensors; options: lr.
class Adam extends Optimiser {
    constructor(parameters, options = {}) {
        expectConstructor("Adam", arguments);
        super(parameters, options, true);
    }
}
