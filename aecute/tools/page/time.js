// Pictures of one launch of a stage in time. An event is [track, begin, end, ...], in microseconds.

const timeKind = survey => survey.isModelled ? "modelled" : "measured";

// Each tile takes one step, as soon as those that it waits for are done.
function earliestSteps(survey) {
    const counts = tileCounts(survey).slice(0, 2), strides = counts.map(count => Math.ceil(count / 48));
    const [rows, columns] = counts.map((count, axis) => range(Math.ceil(count / strides[axis])).map(index => index * strides[axis]));
    return rows.flatMap(row => columns.map(column => {
        const place = [row, column], step = row * survey.axes[0].carries + column * survey.axes[1].carries;
        const corner = offset => place.map((index, axis) =>
            Math.min(survey.axes[axis].first + (index + offset * strides[axis]) * tileExtent(survey, axis), survey.axes[axis].end));
        return [0, step, step + greatest(strides), corner(0), corner(1)];
    }));
}

// What the precedence allows, and then what each target made of it.
function wavefrontCards(surveys) {
    const waves = surveys.filter(({axes}) => axes.length > 1 && (axes[0].carries || axes[1].carries));
    const ofIterations = survey => wavefrontCard("Wavefront of iterations", survey, earliestSteps({...survey, tile_size: [1, 1]}),
                                                 "The earliest step at which each iteration may run; these are not timings.");
    const ofTiles = survey => survey.tiles.length > 1 && !survey.cut.tiles
        ? wavefrontCard(`Wavefront on ${survey.target}`, survey, survey.tiles, `Its tiles, in ${timeKind(survey)} time.`)
        : tileCounts(survey).slice(0, 2).every(count => count > 1) &&
          wavefrontCard(`Wavefront on ${survey.target}`, survey, earliestSteps(survey),
                        "The earliest step at which each tile may run; these are not timings.");
    return [waves.slice(0, 1).map(ofIterations), waves.map(ofTiles)];
}

function wavefrontCard(title, survey, tiles, caption) {
    const traced = tiles === survey.tiles;
    const start = least(tiles.map(tile => tile[1])), length = greatest(tiles.map(tile => tile[2])) - start || 1;
    const moment = time => traced ? duration(time) : `step ${number(Math.round(time))}`;
    const space = spaceFrame(survey, {x: 20, y: 20, width: 326, height: 236});
    const boxes = tiles.map(([, begin, , first, end]) =>
        rectangle(space.box(first, end), {fill: heat((begin - start) / length), "shape-rendering": "crispEdges"}, moment(begin - start)));
    const clock = html("span", {});
    const show = share => {
        const now = start + share * length, isRunning = tile => tile[1] <= now && now < tile[2];
        tiles.forEach((tile, index) => boxes[index].style.cssText =
            isRunning(tile) ? `fill: ${colour("write")}` : tile[1] > now ? "opacity: .35" : "");
        clock.replaceChildren(key(colour("write"), `running at ${moment(now - start)}`));
    };
    return card("wavefront", title,
        [picture(350, 260, "Tiles, coloured by when they start", rectangle(space.whole, {fill: colour("wash")}), boxes, space.labels),
         scale("starts at 0", moment(length)), controls(slider("Time", 0.55, show), clock)], caption);
}

const LANES = {tile: [0, "work"], work: [0, "work"], stall: [0, "stall"], get: [1, "read"], put: [2, "write"], signal: [2, "both"]};

function timelineRows(survey, events, start, length) {
    const tracks = [...new Set(events.map(event => event[0]))].filter(track => track in survey.tracks).sort((a, b) => a - b);
    const transfers = events.some(event => LANES[event[3]][0]), pitch = transfers ? 30 : 16, left = 72, width = 1100;
    const x = time => left + Math.min((time - start) / length, 1) * width, bottom = tracks.length * pitch + 4;
    const bars = events.filter(event => event[1] < start + length && tracks.includes(event[0])).map(([track, begin, end, name]) => {
        const [lane, tint] = LANES[name];
        return rectangle({x: x(begin), y: tracks.indexOf(track) * pitch + [2, 16, 21][lane],
                          width: Math.max(x(end) - x(begin) - (name === "tile"), 0.4), height: lane ? 4 : 13},
                         {fill: colour(tint)}, `${name}, ${duration(end - begin)}`);
    });
    const ticks = range(6).map(tick => [line(left + tick * width / 5, 0, left + tick * width / 5, bottom, colour("rule")),
        label(left + tick * width / 5, bottom + 13, tick === 5 ? "end" : "middle", tick ? duration(tick * length / 5) : 0)]);
    return picture(left + width + 2, bottom + 18, "What each worker does in time", ticks, bars,
                   tracks.map((track, row) => label(0, row * pitch + 13, "start", survey.tracks[track].replace(/, track.*| \(modelled.*/, ""))));
}

function timelineCard(survey) {
    const spans = survey.spans.filter(span => span[3] in LANES);
    const events = spans.length ? spans : survey.tiles.map(tile => [...tile.slice(0, 3), "tile"]);
    if (events.length < 2) return null;
    const begins = events.map(event => event[1]).sort((a, b) => a - b), start = begins[0];
    const isCut = spans.length ? survey.cut.spans : survey.cut.tiles;
    // Of a launch that was cut short, show only the time for which every track has its events.
    const lastOfTracks = [...new Map(events.map(event => [event[0], event[2]])).values()];
    const length = (isCut ? least(lastOfTracks) : greatest(events.map(event => event[2]))) - start || 1;
    const DEEPEST = 200, legible = Math.min((begins[1200] - start || length) / length, 1);
    const shown = html("div", {}), names = Object.keys(LANES).filter(name => events.some(event => event[3] === name));
    const zoom = slider("Zoom", Math.min(-Math.log(legible) / Math.log(DEEPEST), 1),
                        share => shown.replaceChildren(timelineRows(survey, events, start, length / DEEPEST ** share)));
    const title = names.includes("get") || names.includes("put") ? "DMA against work" : "Work";
    return card("wide timeline", [`${title} on ${survey.target}`, html("small", {}, `${timeKind(survey)} time`)],
        [shown, controls(names.map(name => key(colour(LANES[name][1]), name)), "zoom", zoom)],
        isCut && `The first ${duration(length)} of the launch.`);
}
