// The Tensor class: its shape, cells, copies and gradients.

/// An array of numbers with any number of axes. new Tensor(2, 3) is full of zeros.
class Tensor {
    constructor(...sizes) {
        // In PyTorch a list here is the values.
        expect(!isList(sizes[0]), "new Tensor(2, 3) takes sizes; for a list, write tensor(values) or zeros(shape)");
        this._handle = sizes[0] === adopted ? sizes[1] : create([0], sizes);
    }

    /// Tensor.zeros(2, 3) is a tensor of zeros.
    static zeros(...sizes) {
        return zeros(shapeOf(sizes));
    }

    /// Tensor.ones(2, 3) is a tensor of ones.
    static ones(...sizes) {
        return ones(shapeOf(sizes));
    }

    /// Tensor.fromArray(nested) is a tensor of nested lists.
    static fromArray(nested) {
        return tensor(nested);
    }

    /// The size along each axis.
    get shape() {
        return Object.setPrototypeOf(factsOf(this).shape.slice(), shapeList);
    }

    /// The number of axes.
    get rank() {
        return factsOf(this).shape.length;
    }

    /// The type of the elements, such as "float32".
    get dtype() {
        return factsOf(this).dtype;
    }

    /// Where it lies: "cpu" or "vulkan".
    get backend() {
        return factsOf(this).backend;
    }

    /// Whether it requires a gradient, or is made of a tensor that does.
    get needsGradient() {
        return factsOf(this).needsGradient;
    }

    /// The number of elements.
    get nElements() {
        return countOf(factsOf(this).shape);
    }

    /// The values as nested lists, or as a number for a scalar.
    get value() {
        return this.toArray();
    }

    /// The shape, as Candle.js calls it.
    get D() {
        return this.shape;
    }

    set D(shape) {
        cellsOf(this);
        factsOf(this).shape = Array.from(shape);
        this._changed = true;
    }

    /// The values as one flat list, which can be changed or replaced, as in Candle.js.
    get T() {
        if (!this._lent)
            markAsFlatList(cellsOf(this), factsOf(this));
        this._lent = true;
        return cellsOf(this);
    }

    set T(cells) {
        expect(isList(cells), "T is a flat list of numbers");
        factsOf(this);
        this._cells = cells;
        this._changed = this._lent = true;
    }

    /// The size along an axis or, without one, the shape.
    size(axis) {
        return axis === undefined ? this.shape : factsOf(this).shape[axisOf(this, axis)];
    }

    /// One element, as a number.
    get(...indices) {
        return cellsOf(this)[positionOf(this, indices)];
    }

    /// Changes one element, and gives this tensor.
    set(value, ...indices) {
        cellsOf(this)[positionOf(this, indices)] = value;
        this._changed = true;
        return this;
    }

    /// Sets every element to a number, or to what a function of its position gives.
    fill(value) {
        const cells = cellsOf(this);
        for (let i = 0; i < cells.length; i++)
            cells[i] = typeof value === "function" ? value(i) : value;
        this._changed = true;
        return this;
    }

    /// Takes another tensor's values in place, without their history.
    assign(other) {
        const values = asTensor(other);
        expect(shapeText(values.shape) === shapeText(this.shape),
            `cannot assign ${shapeText(values.shape)} to ${shapeText(this.shape)}`);
        return become(this, tensors.renew(this._handle, handleOf(values)));
    }

    /// The only element, as a number.
    item() {
        expect(this.nElements === 1, `item() needs one element, and this tensor is ${shapeText(this.shape)}`);
        return cellsOf(this)[0];
    }

    /// The values as nested lists, or as a number for a scalar.
    toArray() {
        const cells = cellsOf(this);
        const shape = this.shape;
        let next = 0;
        const nest = axis =>
            axis === shape.length ? cells[next++] : Array.from({length: shape[axis]}, () => nest(axis + 1));
        return nest(0);
    }

    toJSON() {
        return this.toArray();
    }

    toString() {
        const head = `${this.dtype} ${shapeText(this.shape)}`;
        // While a rule is traced nothing is printed, and reading its dy would spoil the trace.
        if (this.nElements > 2 ** 22 || state.probe !== null)
            return head;
        const cells = cellsText(cellsOf(this), this.shape, 0, "");
        return this.rank === 0 ? cells : head + (this.rank > 1 ? "\n" : " ") + cells;
    }

    // `a * b` would otherwise give NaN, and `a + b` a text, without a word.
    [Symbol.toPrimitive](hint) {
        if (hint === "string")
            return this.toString();
        const message = "JavaScript has no operators for tensors: write a.add(b), a.mul(b), a.item() or String(a), "
            + "or use a formula";
        throw Object.assign(new Error(message), {isOfOperator: true});
    }

    /// The same values in a tensor that can be changed by itself.
    copy() {
        return apply("Identity", [this]);
    }

    /// The same values in another type.
    cast(dtype) {
        const code = [
            , "float32", "uint8", "int8", "uint16", "int16", "int32", "int64", , "bool", "float16", "float64", "uint32",
            "uint64", , , "bfloat16"
        ].indexOf(dtype);
        expect(code > 0, `there is no type ${dtype}; there are ${typeOrder.join(", ")}`);
        return dtype === this.dtype ? this : apply("Cast", [this], {to: code});
    }

    /// The same values on "cpu", "vulkan" or "vulkan:N".
    to(backend) {
        return madeOf([this], tensors.to(handleOf(this), backend));
    }

    /// Makes this tensor a leaf whose gradient can be asked for, and gives it. Any history ends here.
    requiresGrad() {
        return become(this, autodiff.require(handleOf(this), here()));
    }

    /// The same values, through which no gradient passes.
    detach() {
        return madeOf([this], autodiff.detach(handleOf(this), here()));
    }

    /// The gradients of the sum of the elements, each times its own gradient if that is given; read them with wrt().
    backward(gradient) {
        if (gradient !== undefined) {
            const given = asTensor(gradient);
            expect(shapeText(given.shape) === shapeText(this.shape),
                `backward: the tensor is ${shapeText(this.shape)}, but its gradient is ${shapeText(given.shape)}`);
            return this.mul(given.needsGradient ? given.detach() : given).backward();
        }
        const pass = new Gradients(autodiff.backward(handleOf(this), state.hidden === 0));
        if (state.hidden === 0)
            state.lastPass = pass;
        return pass;
    }
}

// A class cannot span files, so the others hand their methods over.
function addToTensor(Methods) {
    for (const name of Object.getOwnPropertyNames(Methods.prototype).filter(each => each !== "constructor"))
        Object.defineProperty(Tensor.prototype, name, Object.getOwnPropertyDescriptor(Methods.prototype, name));
}
