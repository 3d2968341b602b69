// Puts the page together: the table, a section for each kernel, and the generated code.

const data = JSON.parse(document.getElementById("data").textContent);
const targets = data.comparison.targets;
const isSameKernel = (one, other) => one.name === other.name && one.file === other.file;
const resultOf = (target, kernel) => target.kernels.find(result => isSameKernel(result, kernel));
const kernels = targets.flatMap(target => target.kernels)
    .filter((kernel, index, all) => all.findIndex(other => isSameKernel(other, kernel)) === index);

// The rows come kernel by kernel. Times and cycles each get bars, to a scale of their own.
function resultTable() {
    const [headings, ...rows] = data.rows, BARS = {3: "seconds", 5: "cycles"};
    const body = kernels.map((kernel, place) => {
        const results = targets.map(target => resultOf(target, kernel)).filter(Boolean);
        return results.map((result, index) => html("tr", {class: index ? "" : "first"}, rows.shift().map((text, column) => {
            if (column === 0) return html("td", {}, !index && html("a", {href: `#kernel${place}`}, text));
            if (column === 2) return html("td", {class: /DIFFERS/.test(text) ? "bad" : /exact|rounded/.test(text) ? "good" : ""}, text);
            const share = result[BARS[column]] / greatest(results.map(other => other[BARS[column]] ?? 0));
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

// From AE_KERNEL to the next line that is indented less, or that follows a blank and is indented no more.
function kernelSource(kernel) {
    const lines = data.sources[kernel.file]?.split(/\r?\n/).slice(kernel.line - 1);
    if (!lines?.length) return null;
    const indent = text => text.search(/\S/), margin = indent(lines[0]);
    const end = lines.findIndex((text, index) => index && indent(text) >= 0 && text.trim()[0] !== "#" &&
        (indent(text) < margin || (indent(text) === margin && (!lines[index - 1].trim() || text.includes("AE_KERNEL")))));
    const shown = lines.slice(0, end < 0 ? undefined : end).map(text => text.slice(Math.min(margin, Math.max(indent(text), 0))));
    return html("div", {class: "panel"}, code(shown.join("\n").trimEnd()));
}

function surveysOf(kernel) {
    return targets.flatMap(target => (data.details[target.name]?.surveys ?? [])
        .filter(survey => isSameKernel({name: survey.kernel, file: survey.file}, kernel))
        .map(survey => ({...survey, target: target.name, isModelled: resultOf(target, kernel)?.cycles > 0})));
}

function kernelSection(kernel, place) {
    const surveys = surveysOf(kernel), stageOf = survey => Number(facts(survey, "stage")[0]);
    const stages = [...new Set(surveys.map(stageOf))].sort((a, b) => a - b).map(stage => {
        const ofStage = surveys.filter(survey => stageOf(survey) === stage);
        return [html("h3", {}, `Stage ${stage}`, html("small", {}, `line ${facts(ofStage[0], "line")[0]}, in one of its largest launches`)),
                stagePictures(ofStage), cards("large", ofStage.map(wavefrontCard), ofStage.map(timelineCard))];
    });
    const map = targets.map(target => resultOf(target, kernel)?.report.map).find(Boolean);
    return html("section", {id: `kernel${place}`},
        html("h2", {}, kernel.name, html("small", {}, `${kernel.file}:${kernel.line}, ${number(kernel.launches)} ${kernel.launches === 1 ? "launch" : "launches"}`)),
        kernelSource(kernel), stages.length ? stages : html("p", {class: "aside"}, "No stage of this kernel ran in tiles."),
        map && [html("h3", {}, "On the fabric", html("small", {}, "in the kernel's longest pass")), cards("large", routesCard(map), heatCard(map))]);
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
