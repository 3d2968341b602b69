// Pictures of a stage's plan, from a survey: its space and tiles, its precedence and its regions.

const SAMPLES_A_SIDE = 32;

const facts = (survey, name) => survey.facts.filter((_, index) => index % 2 && survey.facts[index - 1] === name);
const extentOf = axis => axis.end - axis.first;
const tileExtent = (survey, axis) => survey.tile_size[axis] || extentOf(survey.axes[axis]);
const product = factors => factors.reduce((total, factor) => total * factor, 1);
const tileCounts = survey => survey.axes.map((axis, index) => Math.ceil(extentOf(axis) / tileExtent(survey, index)));

// The first axis goes down and the second across; a single axis goes across.
function spaceFrame(survey, area) {
    const pair = values => survey.axes.length > 1 ? values.slice(0, 2) : [null, values[0]];
    const {whole, box} = frame(area, ...pair(survey.axes.map(axis => [axis.first, axis.end])));
    const names = pair(survey.axes.map((axis, index) => `${facts(survey, "axis")[index]}: ${number(extentOf(axis))}`));
    return {whole, labels: axisLabels(whole, ...names),
            box: (first, end, smallest) => box(...pair(first.map((value, axis) => [value, end[axis]])), smallest)};
}

function insideOfSpace(survey, {x, y, width, height}) {
    const step = [width / SAMPLES_A_SIDE, height / SAMPLES_A_SIDE];
    const squares = range(SAMPLES_A_SIDE ** 2).filter(sample => survey.inside[sample] === "1").map(sample => {
        const place = [sample % SAMPLES_A_SIDE, Math.floor(sample / SAMPLES_A_SIDE)];
        if (survey.axes.length === 1) place.reverse();
        return `M${x + place[0] * step[0]} ${y + place[1] * step[1]}h${step[0]}v${step[1]}h${-step[0]}z`;
    });
    return svg("path", {d: squares.join(""), fill: colour("wash")});
}

// Where tiles are too many to tell apart, only every so many edges are drawn.
function tileEdges(survey, space) {
    const first = survey.axes.map(axis => axis.first), end = survey.axes.map(axis => axis.end);
    return tileCounts(survey).slice(0, 2).map((count, axis) => {
        const stride = Math.ceil(count / 64);
        return range(Math.ceil(count / stride)).slice(1).map(index => {
            const at = first[axis] + index * stride * tileExtent(survey, axis);
            const {x, y, width, height} = space.box(first.with(axis, at), end.with(axis, at));
            return line(x, y, x + width, y + height, colour("soft"), count > 24 ? 0.35 : 0.7);
        });
    });
}

function spaceCard(survey) {
    const title = `Tiles on ${survey.target}`;
    if (!survey.axes.length) return card("space", title, null, "The stage is one tile, which runs in source order.");
    const height = survey.axes.length > 1 ? 180 : 64, space = spaceFrame(survey, {x: 20, y: 20, width: 186, height: height - 24});
    const point = space.box(survey.iteration, survey.iteration.map(value => value + 1));
    const count = product(tileCounts(survey));
    return card("space", title,
        picture(210, height, `The iteration space, cut into the tiles of ${survey.target}`, insideOfSpace(survey, space.whole),
                rectangle(space.box(survey.tile_first, survey.tile_end, 2), {fill: colour("read"), opacity: 0.4}),
                tileEdges(survey, space), rectangle(space.whole, {fill: "none", stroke: colour("soft")}), space.labels,
                svg("circle", {cx: point.x + point.width / 2, cy: point.y + point.height / 2, r: 2.5, fill: colour("ink")})),
        `${counted(count, "tile")} of ${shape(survey.axes.map((_, axis) => tileExtent(survey, axis)))}` +
        (survey.axes.length > 2 ? `, along ${facts(survey, "axis").join(", ")}.` : "."));
}

// Control that stays on the fabric launches no stage, so nothing is surveyed; the report has its heaviest stage.
function residentCard({stays, space = [], tile = []}) {
    const axes = space.filter(Boolean).map(end => ({first: 0, end})), tile_size = tile.filter((_, index) => space[index]);
    if (!stays || !axes.length) return null;
    const survey = {axes, tile_size, facts: axes.flatMap((_, index) => ["axis", `loop ${index + 1}`])};
    const height = axes.length > 1 ? 180 : 64, drawn = spaceFrame(survey, {x: 20, y: 20, width: 186, height: height - 24});
    return card("resident", "Tiles that stay on the PEs",
        picture(210, height, "The bounding box of the heaviest stage, cut into the tiles of the PEs",
                rectangle(drawn.whole, {fill: colour("wash"), stroke: colour("soft")}), tileEdges(survey, drawn), drawn.labels),
        `The loops around the stages run on the PEs too. The heaviest stage has tiles of ${shape(tile_size)}.`);
}

// "i - 1, j" gives [-1, 0]; a predecessor at no fixed distance gives null.
function offsetsOf(predecessor, counters) {
    const parts = predecessor.split(", ").map(part => part.split(" "));
    const offsets = parts.map(([name, sign = "+", distance = 0, more], index) =>
        name === counters[index] && "+-".includes(sign) && !more ? Number(sign + distance) : NaN);
    return parts.length === counters.length && !offsets.some(Number.isNaN) ? offsets : null;
}

function precedenceArrows(survey, counters, rows, columns) {
    const known = facts(survey, "counters").length;
    // Without a list of predecessors, the axes that carry say what waits for what.
    const offsets = known ? facts(survey, "after").map(text => offsetsOf(text, counters)).filter(Boolean)
        : survey.axes.length ? survey.axes.flatMap((axis, index) => axis.carries ? [counters.map((_, other) => -(other === index))] : [])
        : [[-1]];
    return offsets.map(offset => rows > 1 ? offset.slice(0, 2) : [0, offset[0]])
        .filter(([down, across]) => (down || across) && Math.abs(down) <= rows / 2 && Math.abs(across) <= columns / 2);
}

function precedenceCaption(survey) {
    const [counters] = facts(survey, "counters"), afters = facts(survey, "after");
    const tuple = text => html("span", {class: "whole"}, `(${text})`);
    if (afters.length) return [tuple(counters), " comes after ", afters.map((text, index) => [index && ", ", tuple(text)]), "."];
    if (counters || (survey.axes.length && !survey.axes.some(axis => axis.carries))) return "No iteration waits for another.";
    return "Iterations keep their source order along the arrows.";
}

function precedenceCard(survey) {
    const counters = facts(survey, "counters")[0]?.split(", ") ?? facts(survey, "axis");
    const rows = counters.length > 1 ? 5 : 1, columns = 5, gap = 34, middle = [(rows - 1) / 2, 2];
    const arrows = precedenceArrows(survey, counters, rows, columns);
    const at = (row, column) => [113 + (column - middle[1]) * gap, 32 + row * gap];
    const nodes = range(rows).flatMap(row => range(columns).map(column => [row, column]));
    const isMiddle = (row, column) => row === middle[0] && column === middle[1];
    const into = (row, column, stroke, width) => arrows.map(([down, across]) => {
        if (row + down < 0 || column + across < 0 || row + down >= rows || column + across >= columns) return null;
        const [x1, y1] = at(row + down, column + across), [x2, y2] = at(row, column), short = 7 / Math.hypot(x2 - x1, y2 - y1);
        return arrow(x1 + (x2 - x1) * short, y1 + (y2 - y1) * short, x2 - (x2 - x1) * short, y2 - (y2 - y1) * short, stroke, width);
    });
    const dots = nodes.map(([row, column]) => {
        const [cx, cy] = at(row, column), precedes = arrows.some(([down, across]) => isMiddle(row - down, column - across));
        return svg("circle", {cx, cy, r: 5, fill: colour(isMiddle(row, column) ? "ink" : precedes || !arrows.length ? "read" : "rule")});
    });
    const [x, y] = at(0, 0);
    return card("precedence", "Precedence",
        picture(210, rows > 1 ? 180 : 64, "Neighbouring iterations, with an arrow from each to those that wait for it",
                nodes.map(node => into(...node, colour("rule"), 1)), into(...middle, colour("read"), 2), dots,
                axisLabels({x: x - 9, y: y - 9, width: 4 * gap + 18, height: (rows - 1) * gap + 18},
                           rows > 1 && counters[0], counters[rows > 1 ? 1 : 0] ?? "turns")),
        precedenceCaption(survey));
}

const extentsOf = box => box.map(([first, last]) => Math.max(last - first + 1, 0));

// The elements of one iteration, one by one, around the height `y`.
function magnified(extents, y, tint) {
    const [rows, columns] = extents.length > 1 ? extents : [1, extents[0]], side = Math.min(12, 46 / rows, 100 / columns);
    return [label(96, y + 4, "end", "one iteration"), range(rows).map(row => range(columns).map(column =>
        rectangle({x: 104 + column * side, y: y + (row - rows / 2) * side, width: side - 1, height: side - 1}, {fill: tint})))];
}

function regionCard({name, use, byData, array, tile, iteration}) {
    const tint = colour({read: "read", written: "write"}[use] ?? "both"), extents = extentsOf(array);
    const shown = range(extents.length).sort((a, b) => extents[b] - extents[a]).slice(0, 2).sort((a, b) => a - b);
    const pair = box => (shown.length > 1 ? [] : [null]).concat(shown.map(d => [box[d][0], box[d][1] + 1]));
    const few = shown.map(d => extentsOf(iteration)[d]), areCounted = !byData && few.every(extent => extent && extent <= 15);
    const height = shown.length > 1 ? 122 : 36, below = !areCounted ? 0 : shown.length > 1 ? 52 : 24;
    const {whole, box} = frame({x: 4, y: 4, width: 202, height}, ...pair(array));
    const part = (which, opacity) => extentsOf(which).every(Boolean) && rectangle(box(...pair(which), 3), {fill: tint, opacity});
    const size = which => extentsOf(which).every(Boolean) ? shape(extentsOf(which)) : "none";
    return card("region", [name, " ", html("small", {class: "whole"}, use)],
        picture(210, height + 8 + below, `The part of ${name} that a tile and an iteration use`,
                rectangle(whole, {fill: colour("wash")}), part(tile, 0.35), !byData && part(iteration, 1),
                areCounted && magnified(few, height + 8 + below / 2, tint)),
        byData ? `Data decides which elements; they lie within ${size(tile)} of the stage's ${size(array)}.`
            : `The iteration uses ${size(iteration)}, its tile ${size(tile)}, and the stage ${size(array)}.`);
}

// Members of one struct that are used alike share a card. Cards of two dimensions come first, being taller.
function regionCards(survey) {
    const alike = new Map();
    survey.regions.forEach((boxes, index) => {
        const [name, use, decider] = ["region", "use", "decided by"].map(fact => facts(survey, fact)[index]);
        const member = name.slice(Math.max(name.lastIndexOf("]."), name.lastIndexOf("->") - 1, -1) + 1);
        const likeness = JSON.stringify([member === name ? name : name.slice(0, -member.length), use, decider, boxes]);
        if (!alike.has(likeness)) alike.set(likeness, {...boxes, name, use, byData: decider === "data"});
        else if (member !== name) alike.get(likeness).name += `, ${member}`;
    });
    return cards("", [...alike.values()].sort((a, b) => (b.array.length > 1) - (a.array.length > 1)).map(regionCard));
}

// `surveys` are those of one stage, on each target.
function stagePictures(surveys) {
    const withRegions = surveys.filter(survey => survey.regions.length);
    const tiles = withRegions.map(survey => product(tileCounts(survey)));
    return [cards("", precedenceCard(surveys[0]), surveys.map(spaceCard)),
            withRegions.length && chooser("Regions of the marked iteration and its tile, on", withRegions.map(survey => survey.target),
                index => regionCards(withRegions[index]), Math.max(tiles.findIndex(count => count >= 8), 0))];
}
