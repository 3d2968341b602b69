// Puts the page together: the table, a section for each kernel, and the generated code.

const data = JSON.parse(document.getElementById("data").textContent);
const targets = data.comparison.targets;
const isSameKernel = (one, other) => one.name === other.name && one.file === other.file;
const resultOf = (target, kernel) => target.kernels.find(result => isSameKernel(result, kernel));
const kernels = targets.flatMap(target => target.kernels)
    .filter((kernel, index, all) => all.findIndex(other => isSameKernel(other, kernel)) === index);

// The rows come kernel by kernel. Times get bars; cycles do not, being of different machines.
function resultTable() {
    const [headings, ...rows] = data.rows, TIME_COLUMN = 3;
    const body = kernels.map((kernel, place) => {
        const results = targets.map(target => resultOf(target, kernel)).filter(Boolean);
        return results.map((result, index) => html("tr", {class: index ? "" : "first"}, rows.shift().map((text, column) => {
            if (column === 0) return html("td", {}, !index && html("a", {href: `#kernel${place}`}, text));
            if (column === 2) return html("td", {class: /DIFFERS/.test(text) ? "bad" : /exact|rounded/.test(text) ? "good" : ""}, text);
            const share = column === TIME_COLUMN && result.seconds / greatest(results.map(other => other.seconds ?? 0));
            return html("td", share ? {class: "bar", style: `background-size: calc(${share} * (100% - 16px)) 22px`} : {}, text);
        })));
    });
    return html("div", {class: "panel"}, html("table", {}, html("thead", {}, html("tr", {}, headings.map(text => html("th", {}, text)))),
                                              html("tbody", {}, body)));
}

function summary() {
    const {agrees, compiler_arguments: build, program_arguments: run, fp} = data.comparison;
    const quoted = word => /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
    const command = ["aecute-compare", ...fp === "strict" ? [] : [`--fp=${fp}`], ...build, ...run.length ? ["--", ...run] : []];
    const notes = targets.flatMap(target => target.notes.map(note =>
        html("li", {class: target.status === "differs" ? "bad" : ""}, `${target.name}: ${target.status === "skipped" ? "skipped: " : ""}${note}`)));
    return [html("h1", {}, "Æcute comparison"), html("p", {class: "command"}, html("code", {}, command.map(quoted).join(" "))),
            html("p", {class: `verdict ${agrees ? "good" : "bad"}`}, data.verdict), resultTable(),
            notes.length && html("ul", {class: "notes"}, notes),
            html("p", {class: "aside"}, "Times are measured on this machine, inside the kernel. Cycles come from models of the " +
                 "fabric and of Cell, and compare with neither times nor each other.")];
}

// Annotations are bold, and comments faint.
const code = text => html("pre", {tabindex: 0}, text.split(/(\/\*[^]*?\*\/|\bAE_[A-Z]+\b(?!_))/).map((part, index) =>
    index % 2 ? html(part[0] === "/" ? "i" : "b", {}, part) : part));
const folded = (title, note, content) => html("details", {}, html("summary", {}, title, html("small", {}, note)), content);

// Where the statement at the start of the text ends: at a ; or } outside all brackets, unless it goes on.
function statementEnd(text) {
    let depth = 0;
    for (const {0: token, index} of text.matchAll(/\/\*[^]*?\*\/|\/\/.*|"(\\.|[^"\n])*"|'(\\.|[^'\n])*'|[(){};]/g)) {
        depth += "({".includes(token) - ")}".includes(token);
        if (depth <= 0 && ";}".includes(token) && !/^\s*(else\b|while\b.*\);)/.test(text.slice(index + 1, index + 200))) return index + 1;
    }
    return text.length;
}

function kernelSource(kernel) {
    const text = data.sources[kernel.file]?.split(/\r?\n/).slice(kernel.line - 1).join("\n");
    if (!text) return null;
    const margin = new RegExp(`^[ \\t]{0,${Math.max(text.search(/\S/), 0)}}`, "gm");
    return html("div", {class: "panel"}, code(text.slice(0, statementEnd(text)).replace(margin, "")));
}

function surveysOf(kernel) {
    return targets.flatMap(target => (data.details[target.name]?.surveys ?? [])
        .filter(survey => isSameKernel({name: survey.kernel, file: survey.file}, kernel))
        .map(survey => ({...survey, target: target.name, isModelled: resultOf(target, kernel)?.cycles > 0})));
}

// A stage with few of the kernel's iterations starts folded.
function stageSection(surveys, isMinor) {
    const title = `Stage ${facts(surveys[0], "stage")[0]}`, isRemade = facts(surveys[0], "stands in").length;
    const note = `line ${facts(surveys[0], "line")[0]}, ${isRemade ? "fused or rearranged by the planner, " : ""}in one of its largest launches`;
    const pictures = [stagePictures(surveys), cards("large", wavefrontCards(surveys)), cards("", surveys.map(timelineCard))];
    return isMinor ? folded(title, note, html("div", {}, pictures)) : [html("h3", {}, title, html("small", {}, note)), pictures];
}

function kernelSection(kernel, place) {
    const surveys = surveysOf(kernel), stageOf = survey => Number(facts(survey, "stage")[0]);
    const size = some => greatest(some.map(survey => survey.axes.length ? product(survey.axes.map(extentOf)) : 0));
    // Targets fuse stages in their own ways, so one number may stand for different loops.
    const likeness = survey => [stageOf(survey), facts(survey, "line"), facts(survey, "axis")].join();
    const stages = [...new Set(surveys.sort((a, b) => stageOf(a) - stageOf(b)).map(likeness))]
        .map(stage => surveys.filter(survey => likeness(survey) === stage))
        .map(ofStage => stageSection(ofStage, size(ofStage) < size(surveys) / 50));
    const map = targets.map(target => resultOf(target, kernel)?.report.map).find(Boolean);
    const resident = cards("", targets.map(target => residentCard(resultOf(target, kernel)?.report ?? {})));
    return html("section", {id: `kernel${place}`},
        html("h2", {}, kernel.name, html("small", {}, `${kernel.file}:${kernel.line}, ${number(kernel.launches)} ${kernel.launches === 1 ? "launch" : "launches"}`)),
        kernelSource(kernel), stages, !stages.length && !resident && html("p", {class: "aside"}, "No stage of this kernel ran in tiles."),
        map && [html("h3", {}, "On the fabric", html("small", {}, "in the kernel's longest pass")), resident,
                cards("large", routesCard(map), heatCard(map))]);
}

function generatedCode() {
    const lineCount = text => counted(text.trimEnd().split("\n").length, "line");
    const names = Object.keys(data.details);
    const ofTarget = name => data.details[name].generated.map(({source, explanation, files}) =>
        [folded(`The plan of ${source}`, "aecute-gen --explain", code(explanation)),
         files.map(file => folded(file.name, lineCount(file.text), code(file.text)))]);
    return names.length && [html("h2", {}, "Plans and generated code"), names.map(name => [html("h3", {}, name), ofTarget(name)])];
}

fill(document.querySelector("main"), {}, [summary(), kernels.map(kernelSection), generatedCode()]);
