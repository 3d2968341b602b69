// Makes elements. Text enters the page only as text nodes and attribute values, never as markup.

function fill(element, attributes, children) {
    for (const [name, value] of Object.entries(attributes))
        if (typeof value === "function") element.addEventListener(name, value);
        else element.setAttribute(name, value);
    for (const child of children.flat(Infinity))
        if (child) element.append(child);
    return element;
}

const html = (tag, attributes, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) =>
    fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

const range = count => Array.from({length: count}, (_, index) => index);
const greatest = values => values.reduce((most, value) => Math.max(most, value), -Infinity);
const least = values => -greatest(values.map(value => -value));
const number = value => value.toLocaleString("en");
const shape = extents => extents.map(number).join("\u00a0×\u00a0");
const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
const colour = name => `var(--${name})`;

function duration(microseconds) {
    const [value, unit] = microseconds >= 1e6 ? [microseconds / 1e6, "s"]
        : microseconds >= 1e3 ? [microseconds / 1e3, "ms"] : microseconds >= 1 ? [microseconds, "µs"] : [microseconds * 1e3, "ns"];
    return `${Number(value.toPrecision(3))} ${unit}`;
}

// From dark blue through green to yellow, growing lighter, for a share from 0 to 1.
function heat(share) {
    const stops = [[38, 42, 110], [33, 108, 160], [38, 170, 140], [150, 208, 84], [250, 226, 70]];
    const position = Math.max(0, Math.min(1, share)) * (stops.length - 1);
    const below = Math.min(Math.floor(position), stops.length - 2);
    return `rgb(${stops[below].map((part, i) => Math.round(part + (position - below) * (stops[below + 1][i] - part)))})`;
}

const picture = (width, height, description, ...children) =>
    svg("svg", {viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": description}, children);
const rectangle = ({x, y, width, height}, attributes, tip) =>
    svg("rect", {x, y, width, height, ...attributes}, tip && svg("title", {}, tip));
const label = (x, y, anchor, text) => svg("text", {x, y, "text-anchor": anchor}, String(text));
const line = (x1, y1, x2, y2, stroke, width = 1) => svg("line", {x1, y1, x2, y2, stroke, "stroke-width": width});

function arrow(x1, y1, x2, y2, stroke, width) {
    const angle = Math.atan2(y2 - y1, x2 - x1), size = 2.5 + 2 * width;
    const back = (turn, length) => [x2 - length * Math.cos(angle + turn), y2 - length * Math.sin(angle + turn)];
    return svg("g", {}, line(x1, y1, ...back(0, size / 2), stroke, width),
               svg("polygon", {points: [x2, y2, back(0.45, size), back(-0.45, size)], fill: stroke}));
}

const card = (kind, title, content, caption) =>
    html("figure", {class: kind}, html("h4", {}, title), content, caption && html("figcaption", {}, caption));
const cards = (kind, ...children) => children.flat(Infinity).some(Boolean) && html("div", {class: `cards ${kind}`}, children);
const controls = (...children) => html("div", {class: "controls"}, children);
const key = (background, text) => html("span", {}, html("span", {class: "key", style: `background: ${background}`}), text);
const scale = (low, high) => controls(low, html("span", {
    class: "key scale", style: `background: linear-gradient(90deg, ${range(5).map(stop => heat(stop / 4))})`}), high);

// A row of buttons, and below it what `draw` gives for the one that is pressed.
function chooser(prompt, names, draw, first = 0) {
    const shown = html("div", {});
    const choose = index => {
        buttons.forEach((button, other) => button.setAttribute("aria-pressed", other === index));
        shown.replaceChildren(html("div", {}, draw(index)));
    };
    const buttons = names.map((name, index) => html("button", {click: () => choose(index)}, name));
    choose(first);
    return html("div", {}, controls(prompt, buttons), shown);
}

// Calls `show` with a share from 0 to 1, now and whenever the slider moves.
function slider(description, share, show) {
    show(share);
    return html("input", {type: "range", min: 0, max: 1000, value: Math.round(1000 * share), "aria-label": description,
                          input: event => show(event.target.value / 1000)});
}

// Maps boxes of a space, given as [first, end) down and across, into an area. A space of one axis is a strip.
function frame(area, down, across) {
    const extents = [down, across].map(axis => axis ? Math.max(axis[1] - axis[0], 1) : 1);
    const aspect = down ? Math.max(1 / 3, Math.min(3, extents[1] / extents[0])) : area.width / 36;
    const width = Math.min(area.width, area.height * aspect), height = width / aspect;
    const whole = {x: area.x + (area.width - width) / 2, y: area.y + (area.height - height) / 2, width, height};
    const along = (axis, part, start, length, smallest) => {
        if (!axis) return [start, length];
        const size = Math.max((part[1] - part[0]) / (axis[1] - axis[0]) * length, smallest);
        return [Math.min(start + (part[0] - axis[0]) / (axis[1] - axis[0]) * length, start + length - size), size];
    };
    const box = (rows, columns, smallest = 0) => {
        const [y, high] = along(down, rows, whole.y, height, smallest), [x, wide] = along(across, columns, whole.x, width, smallest);
        return {x, y, width: wide, height: high};
    };
    return {whole, box};
}

// The names of a frame's axes, along its top and down its left.
const axisLabels = ({x, y, width, height}, down, across) => [
    label(x + width / 2, y - 5, "middle", `${across} →`),
    down && svg("g", {transform: `translate(${x - 6} ${y + height / 2}) rotate(-90)`}, label(0, 0, "middle", `← ${down}`))];
