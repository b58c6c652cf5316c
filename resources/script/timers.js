// Timers and promises.

// Timers keep their order, but nobody waits for them.
const clock = {now: 0, serial: 0, timers: [], promiseTurns: 0, rejection: undefined};

function schedule(callback, delay, repeats, values) {
    const wait = Math.max(Number(delay) || 0, repeats ? 1 : 0);
    clock.timers.push({id: ++clock.serial, due: clock.now + wait, wait, repeats, run: () => callback(...values)});
    return clock.serial;
}

function unschedule(id) {
    clock.timers = clock.timers.filter(timer => timer.id !== id);
}

// The engine neither says whether a promise has work left, nor reports one that fails unheard.
function watchPromises() {
    const then = Promise.prototype.then;
    const watched = (handler, handles) => typeof handler !== "function" ? handler : value => {
        clock.promiseTurns = 16;
        if (handles && value === clock.rejection)
            clock.rejection = undefined;
        try {
            return handler(value);
        } catch (error) {
            throw clock.rejection = error;
        }
    };
    Promise.prototype.then = function (resolved, rejected) {
        clock.promiseTurns = 16;
        return then.call(this, watched(resolved, false), watched(rejected, true));
    };
}

function turn() {
    if (clock.promiseTurns > 0)
        return clock.promiseTurns-- > 0;
    if (clock.rejection !== undefined)
        throw clock.rejection;
    if (clock.timers.length === 0)
        return false;
    const timer = clock.timers.reduce((first, other) => other.due < first.due ? other : first);
    clock.now = timer.due;
    timer.due += timer.wait;
    if (!timer.repeats)
        unschedule(timer.id);
    timer.run();
    return true;
}
