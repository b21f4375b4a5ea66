// The model's arithmetic, from the tables of `consurv.model.tables`. Tests hold it to Python's.

// An array comes as its shape and the bytes of its 32-bit numbers.
function unpack(key, value) {
  if (typeof value?.bytes !== "string") return value;
  const { buffer } = Uint8Array.from(atob(value.bytes), (letter) => letter.charCodeAt(0));
  const flat = Float64Array.from(new Float32Array(buffer)), [rows, width] = value.shape;
  if (width === undefined) return flat;
  return Array.from({ length: rows }, (_, i) => flat.subarray(i * width, (i + 1) * width));
}

const sum = (values) => values.reduce((total, value) => total + value, 0);

// The two points of a rising grid around x, and how far it lies between them; flat past the ends.
function locate(grid, x) {
  const right = grid.findIndex((point) => point >= x);
  if (right <= 0) return right ? [grid.length - 1, grid.length - 1, 0] : [0, 0, 0];
  return [right - 1, right, (x - grid[right - 1]) / (grid[right] - grid[right - 1])];
}

function addProduct(total, vector, matrix) {
  vector.forEach((weight, i) => {
    if (weight) for (let j = 0; j < total.length; j++) total[j] += weight * matrix[i][j];
  });
  return total;
}

function rowOf(column, value) {
  if (value === null) return column.blank;
  if (column.levels) return column.rows[column.levels.indexOf(value)] ?? column.unseen;
  const [left, right, share] = locate(column.knots, value);
  return column.rows[left].map((low, i) => low + share * (column.rows[right][i] - low));
}

// Each cause's hazard, summed over each bin: [cause][bin].
function hazards(t, values) {
  const x = new Float64Array(t.from_inputs.length), functions = t.time_functions.length;
  for (const column of t.columns) {
    rowOf(column, values.get(column.name) ?? null).forEach((part, i) => (x[column.into[i]] += part));
  }
  for (const [i, j, target, weight] of t.products) x[target] += weight * x[i] * x[j];
  const hidden = addProduct(Float64Array.from(t.hidden_bias), x, t.hidden).map((h) => Math.max(h, 0));
  const z = addProduct(new Float64Array(t.baseline.length * functions), x, t.from_inputs);
  addProduct(z, hidden, t.from_hidden);
  const rates = t.baseline.map((baseline, cause) =>
    addProduct(baseline.slice(), z.slice(cause * functions, (cause + 1) * functions), t.time_functions)
      .map((logit) => Math.exp(Math.min(logit, 40))),
  );
  if (t.link !== "softmax") return rates;
  const totals = rates[0].map((_, bin) => sum(rates.map((own) => own[bin])));
  return rates.map((own) => own.map((rate, bin) => rate && (rate * Math.log1p(totals[bin])) / totals[bin]));
}

// Each cause's risk by a time, where rates are constant between two edges.
function accumulate(edges, hazard, time) {
  const risk = hazard.map(() => 0);
  for (let bin = 0, free = 1; bin < edges.length - 1 && edges[bin] < time; bin++) {
    const share = Math.min((time - edges[bin]) / (edges[bin + 1] - edges[bin]), 1);
    const total = sum(hazard.map((own) => own[bin])), ended = -free * Math.expm1(-share * total);
    if (total) hazard.forEach((own, cause) => (risk[cause] += (ended * own[bin]) / total));
    free -= ended;
  }
  return risk;
}

function meanIncidence(estimators, values, times) {
  const each = estimators.map((t) => {
    const hazard = hazards(t, values);
    return times.map((time) => accumulate(t.edges, hazard, time));
  });
  return each[0].map((risks, i) => risks.map((_, cause) => sum(each.map((own) => own[i][cause])) / each.length));
}

// As `Recalibration.apply`.
function recalibrated({ times: grid, offsets, slopes, tiny }, base, times) {
  const hazard = slopes.map((slope, cause) =>
    offsets[cause].map((offset, bin) => {
      const steps = base[bin + 1].map((risk, k) => Math.max(risk - base[bin][k], 0) + tiny);
      const ended = sum(steps), left = Math.max(1 - sum(base[bin + 1]), 0) + tiny;
      return Math.exp(offset + slope * Math.log((Math.log1p(ended / left) * steps[cause]) / ended));
    }),
  );
  return times.map((time) => {
    const [left, right, share] = locate(grid, time);
    const [before, after] = [left, right].map((i) => accumulate(grid, hazard, grid[i]));
    return before.map((risk, cause) => risk + share * (after[cause] - risk));
  });
}

// [time][cause], for a Map from predictors' names to their values. One that it lacks is blank.
function incidence({ estimators, recalibration }, values, times) {
  if (!recalibration) return meanIncidence(estimators, values, times);
  return recalibrated(recalibration, meanIncidence(estimators, values, recalibration.times), times);
}
