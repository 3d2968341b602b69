// Pictures of the fabric in a kernel's longest pass, from the report's "map". There, y grows upwards.

const ROUTE_TINTS = ["#2a6fdb", "#d9621e", "#22996b", "#b24fc7", "#d1a000", "#17a5c4", "#d6336c", "#7a8a1e", "#8a6a4f", "#7a7fe0"];
const PORTS = {L: [-1, 0], R: [1, 0], U: [0, -1], D: [0, 1]};

function heatMap(map, field) {
    const values = map[field], most = greatest(values);
    const fewest = least(values.filter((_, index) => map.work[index] >= 0));
    const unit = field === "wavelets" ? "" : "%";
    const height = map.rows > 1 ? 236 : 36;
    const {whole, box} = frame({x: 20, y: 20, width: 326, height}, map.rows > 1 && [0, map.rows], [0, map.columns]);
    const cells = values.map((value, index) => {
        const column = index % map.columns, row = Math.floor(index / map.columns);
        return value >= 0 && map.work[index] >= 0 &&
            rectangle(box([map.rows - row - 1, map.rows - row], [column, column + 1]),
                      {fill: heat(most > fewest ? (value - fewest) / (most - fewest) : 0.5), "shape-rendering": "crispEdges"},
                      `PE (${column * map.step_x}, ${row * map.step_y}): ${number(value)}${unit}`);
    });
    return [picture(350, height + 24, `A heat map of the PEs' ${field}`, rectangle(whole, {fill: colour("wash")}), cells,
                    label(whole.x + whole.width / 2, whole.y - 5, "middle", `${shape([map.width, map.height])} PEs`)),
            most > fewest ? scale(number(fewest) + unit, number(most) + unit) : controls(key(heat(0.5), number(most) + unit))];
}

function heatCard(map) {
    const fields = ["work", "stall", "wavelets"];
    return card("heat", "PEs of the fabric", chooser("", fields, index => heatMap(map, fields[index])),
        `Shares of ${number(map.cycles)} modelled cycles, and wavelets on the busiest outgoing link.` +
        (map.step_x * map.step_y > 1 ? ` A square is the mean of ${shape([map.step_x, map.step_y])} PEs.` : ""));
}

// A rule such as "L>CR" takes wavelets from the left, to the core and to the right. Each color has a lane of its own.
function routeOf(rule, [x, y], half, lane, tint) {
    const centre = [x + lane, y + lane], edge = port => [centre[0] + PORTS[port][0] * half - Math.abs(PORTS[port][0]) * lane,
                                                         centre[1] + PORTS[port][1] * half - Math.abs(PORTS[port][1]) * lane];
    const core = fillColour => svg("circle", {cx: centre[0], cy: centre[1], r: 2.4, fill: fillColour, stroke: tint, "stroke-width": 1.2});
    const outputs = [...rule.slice(2)];
    return [rule[0] in PORTS && line(...edge(rule[0]), ...centre, tint, 1.3),
            outputs.map(port => port in PORTS && arrow(...centre, ...edge(port), tint, 1.3)),
            outputs.includes("C") && core(colour("card")), rule[0] === "C" && core(tint)];
}

function routesCard(map) {
    const {width, height} = map.routes, colors = map.routes.colors.filter(color => color.rules.some(Boolean));
    if (!colors.length) return card("routes", "Routes of the fabric", null, "No wavelet passes between PEs.");
    // Fewer and larger PEs are easier to follow, and the pattern repeats.
    const side = colors.length > 4 ? 3 : 5, rows = Math.min(height, side), columns = Math.min(width, rows > 1 ? side + 1 : 5);
    const pitch = Math.min(346 / columns, 286 / rows, 90);
    const centreOf = (column, row) => [175 + (column + 0.5 - columns / 2) * pitch, 2 + (rows - row - 0.5) * pitch];
    const places = range(rows).flatMap(row => range(columns).map(column => [column, row]));
    const squares = places.map(place => {
        const [x, y] = centreOf(...place), size = 0.72 * pitch;
        return rectangle({x: x - size / 2, y: y - size / 2, width: size, height: size}, {fill: colour("wash"), rx: 4}, `PE (${place})`);
    });
    const tint = index => ROUTE_TINTS[index % ROUTE_TINTS.length];
    const routes = colors.map((color, index) => svg("g", {}, places.map(([column, row]) => {
        const rule = color.rules[row * width + column], lane = (index - (colors.length - 1) / 2) * Math.min(8, 0.62 * pitch / colors.length);
        return rule && routeOf(rule, centreOf(column, row), pitch / 2, lane, tint(index));
    })));
    const single = chosen => () => routes.forEach((route, index) => route.style.opacity = chosen < 0 || chosen === index ? 1 : 0.08);
    const keys = colors.map((color, index) => fill(key(tint(index), color.name), {
        tabindex: 0, mouseenter: single(index), focus: single(index), mouseleave: single(-1), blur: single(-1)}, []));
    return card("routes", "Routes of the fabric",
        [picture(350, rows * pitch + 4, "The routes of each color among the PEs of one corner", squares, routes),
         controls(keys)],
        `The ${shape([columns, rows])} PEs at the lower left. A core sends at a dot and receives at a ring. ` +
        "Point at a color to see it alone.");
}
