-- Fits the DP, Pitman-Yor and NGG to data with ties, and says whether the choice matters.
local job = require "polya.job"

local PAIRS = { { "DP", "Pitman-Yor" }, { "DP", "NGG" }, { "Pitman-Yor", "NGG" } }
-- A distance that goes as n to a power within this of 0 counts as level.
local LEVEL = 0.05
local MOST_SIMULATED = 1000000

---@param data any
---@param name any
---@param option string
---@param least integer
---@return any, string
local function whole_numbers(data, name, option, least)
  local values, found = job.numbers(data, name, option)
  for row, value in ipairs(values) do
    if value < least or value % 1 ~= 0 then
      job.fail(("line %d: %s is %.15g, but must be a whole number of at least %d")
        :format(data:line_of(row), found, value, least))
    end
  end
  return values, found
end

---@param data any
---@return any tally, string description
local function read_spectrum(data)
  local names = data:names()
  if #names ~= 2 then
    job.fail(("--spectrum needs two columns, times seen and number of labels, but there are %d: %s")
      :format(#names, table.concat(names, ", ")))
  end
  local times, seen = whole_numbers(data, names[1], "--spectrum", 1), {}
  for row, value in ipairs(times) do
    if seen[value] then
      job.fail(("line %d: %s is %d again; the first column must be the times seen, each once")
        :format(data:line_of(row), names[1], value))
    end
    seen[value] = true
  end
  return tally.spectrum(times, (whole_numbers(data, names[2], "--spectrum", 0))), "a spectrum"
end

---@param options table
---@return any tally, string description, boolean? numeric
local function read_counts(options)
  local data = job.read(options)
  if #data == 0 then return tally.counts {}, "no rows" end
  if options.spectrum then return read_spectrum(data) end
  if options.counts then
    return tally.counts((whole_numbers(data, options.counts, "--counts", 0))), "abundances"
  end
  if not options.column and #data:names() > 1 then
    job.fail(("the file has several columns (%s); say how to read it with --column NAME, "
      .. "--counts NAME or --spectrum"):format(table.concat(data:names(), ", ")))
  end
  local values = job.column(data, options.column, "--column")
  return tally.spectrum(tally(values)), "one observation a row", values.sd ~= nil
end

---@param counts any
---@param report any
---@return any ranking
local function rank_priors(counts, report)
  local priors = {
    DP = dp { alpha = 1 },
    ["Pitman-Yor"] = py { alpha = 1, sigma = 0.5 },
    NGG = ngg { alpha = 1, sigma = 0.5 },
  }
  local has_optimum = counts.k > 1 and counts.k < counts.n
  if not has_optimum then
    local cause = counts.n < 2 and "fewer than two observations"
      or counts.k == 1 and "every label the same" or "every label distinct"
    report:text(("With %s the evidence has no maximum, so nothing is fitted: the priors keep "
      .. "alpha = 1 and sigma = 0.5."):format(cause))
  end
  return compare(priors, counts, { fit = has_optimum })
end

---@param ranking any
---@return any frame
local function tabulate_fits(ranking)
  local columns = {
    { "model", {} }, { "alpha", {}, format = "%.5g" }, { "sigma", {}, format = "%.4f" },
    { "log_evidence", {}, format = "%.2f" }, { "probability", {}, format = "%.3g" },
    { "chance_new", {}, format = "%.4g" }, { "new_on_doubling", {}, format = "%.1f" },
    notes = { "chance_new is that of the next label; new_on_doubling is the expected number of new "
      .. "labels in as many observations again. Probabilities give each model the same prior "
      .. "weight, and charge a BIC penalty of log(n) / 2 for each fitted parameter." },
  }
  for _, row in ipairs(ranking:rows()) do
    local model = ranking:posterior(row.model)
    row.alpha, row.sigma = model.alpha, model.sigma or 0
    row.chance_new, row.new_on_doubling = model:discovery(), model:expected_new(model.n)
    for _, column in ipairs(columns) do table.insert(column[2], row[column[1]]) end
    if model.note then table.insert(columns.notes, ("%s was %s."):format(row.model, model.note)) end
  end
  return frame(columns)
end

---@param ranking any
---@return any frame
local function tabulate_distances(ranking)
  local columns = {
    { "a", {} }, { "b", {} }, { "distance", {}, format = "%.4g" }, { "jumps", {}, format = "%.4g" },
    { "atoms", {}, format = "%.4g" }, { "lower", {}, format = "%.4g" }, { "kind", {} },
    notes = { 'Metric "ad", scale 1: two labels are 1 apart. The Wasserstein distance between the '
      .. "laws of the two random measures lies between lower and distance." },
  }
  for _, pair in ipairs(PAIRS) do
    local row = distance.detail(ranking:posterior(pair[1]), ranking:posterior(pair[2]))
    row.a, row.b, row.distance = pair[1], pair[2], row.value
    for _, column in ipairs(columns) do table.insert(column[2], row[column[1]]) end
  end
  return frame(columns)
end

---@param curve any
---@param column string
---@return number?
local function rate_of(curve, column)
  local last = curve[#curve]
  return last.n >= 10 and last[column] > 1e-7 and curve:rate(column) or nil
end

---@param n number
---@return string
local function roughly(n)
  return ("%.7g"):format(tonumber(("%.2g"):format(n)))
end

---When the opinions would merge, from their curve on simulated further data if there is one.
---@param curve any
---@param future? {curve: any, source: string}
---@param threshold number
---@return string
local function outlook(curve, future, threshold)
  local furthest = future and future.curve or curve
  local last, rate, merged_at = furthest[#furthest], rate_of(furthest, "distance"),
    furthest:merged_at(threshold)
  if not rate then return "There are too few observations to see a trend." end
  local premise = future and ("On further data simulated from the fitted %s, the distance")
    :format(future.source)
    or "Over the last decade of n, the distance"
  if merged_at then
    return ("%s goes as n^%.2f and is below %g from about n = %s.")
      :format(premise, rate, threshold, roughly(merged_at))
  end
  if rate > -LEVEL then return ("%s does not fall: it goes as n^%.2f."):format(premise, rate) end
  return ("%s falls as n^%.2f, and by extrapolation reaches %g near n = %s.")
    :format(premise, rate, threshold, roughly(last.n * (threshold / last.distance) ^ (1 / rate)))
end

---The rate at the data's own n is seldom the final one, so the best model is asked for more data.
---@param ranking any
---@return {data: any, source: string}?
local function simulate_more(ranking)
  local best = ranking:posterior()
  if ranking.parameters[1] == 0 or best.n > MOST_SIMULATED / 10 then return nil end
  return { data = best:sample(math.min(MOST_SIMULATED, 10000 * best.n)), source = ranking.model[1] }
end

---Only the upper bound can show that opinions have merged, and only the lower that they have not.
---@param curve any
---@param future? {curve: any, source: string}
---@param threshold number
---@return string
local function verdict(curve, future, threshold)
  local last, merged_at = curve[#curve], curve:merged_at(threshold)
  if merged_at then
    local rate = rate_of(curve, "distance")
    return ("the opinions have merged, so this choice does not matter. They stay within %g %s%s.")
      :format(threshold, merged_at == curve.n[1] and "throughout" or ("from n = %d on")
        :format(merged_at),
        rate and rate < -LEVEL and (", and the distance falls as n^%.2f"):format(rate) or "")
  end
  if last.lower >= threshold then
    return ("the opinions have not merged, so this choice matters. They are still at least %.2g "
      .. "apart. %s"):format(last.lower, outlook(curve, future, threshold))
  end
  return ("the opinions are between %.2g and %.2g apart, so they may not have merged. %s")
    :format(last.lower, last.distance, outlook(curve, future, threshold))
end

---@param curves any[]
---@return any frame
local function stack(curves)
  local rows = {}
  for i, curve in ipairs(curves) do
    for _, row in ipairs(curve:rows()) do
      row.a, row.b, rows[#rows + 1] = PAIRS[i][1], PAIRS[i][2], row
    end
  end
  return frame.from_rows(rows, { "a", "b", "n", "k", "distance", "jumps", "atoms", "lower" })
end

---@param curves any[]
---@param threshold number
---@return table
local function draw(curves, threshold)
  local figure = {
    title = "Distance between the posteriors as the data arrive (dashed: lower bound)",
    xlabel = "observations, n", ylabel = "distance", xlog = true, ylog = true,
  }
  for i, curve in ipairs(curves) do
    local shown = curve:where(function(row) return row.n > 0 and row.lower > 1e-7 end)
    if #shown > 1 then
      local label = table.concat(PAIRS[i], " and ")
      table.insert(figure, { "line", x = shown.n, y = shown.distance, color = i, label = label })
      table.insert(figure, { "line", x = shown.n, y = shown.lower, color = i, dashed = true,
        thin = true })
    end
  end
  if #figure > 0 then table.insert(figure, { "hline", y = threshold, label = "threshold" }) end
  return figure
end

---@param ranking any
---@param counts any
---@param options table
---@param report any
local function report_merging(ranking, counts, options, report)
  report:heading("Do the opinions merge?")
  report:text(("These priors are given the data one by one, and the distances averaged over %d "
    .. "random orders. Opinions count as merged within %g.")
      :format(options.repeats, options.threshold))
  local curves, more = {}, simulate_more(ranking)
  for i, pair in ipairs(PAIRS) do
    local a, b = ranking:posterior(pair[1]), ranking:posterior(pair[2])
    seed(seed()) -- every pair meets the same orders
    curves[i] = merging(a:prior(), b:prior(), counts, { repeats = options.repeats })
    local future = more and not curves[i]:merged_at(options.threshold)
      and { curve = merging(a, b, more.data, { continue = true }), source = more.source } or nil
    report:finding(("%s and %s: %s")
      :format(pair[1], pair[2], verdict(curves[i], future, options.threshold)))
  end
  report:table("merging", stack(curves), { show = false })
  local figure = draw(curves, options.threshold)
  if #figure > 0 then report:figure("merging", figure) end
end

job.run({
  name = "compare-priors",
  summary = "Fits the DP, Pitman-Yor and NGG to data with ties, and says if the choice matters.",
  example = "polya --run compare-priors species.csv --counts abundance --out results",
  arguments = { { "file", help = "a CSV file, or - for standard input" } },
  options = {
    { "column", value = "NAME", help = "the column that has one observation a row" },
    { "counts", value = "NAME", help = "the column that has one label's abundance a row" },
    { "spectrum", help = "the two columns are times seen, and number of labels seen so often" },
    { "repeats", value = "N", type = "integer", min = 1, max = 10000, default = 20,
      help = "random orders to average over" },
    { "threshold", value = "D", type = "number", min = 1e-6, max = 1, default = 0.05,
      help = "the distance below which opinions count as merged" },
  },
  exclusive = { { "column", "counts", "spectrum" } },
}, arg, function(options, report)
  local counts, layout, numeric = read_counts(options)
  report:text(("Read %s: n = %d observations of k = %d distinct labels.")
    :format(layout, counts.n, counts.k))
  report:values { n = counts.n, k = counts.k }
  if numeric and counts.n >= 10 and counts.k > 0.8 * counts.n then
    report:finding("These numbers have few ties, and here each is only a label. If they are "
      .. "measurements, a mixture suits them better: polya --run compare-mixtures.")
  end

  report:heading("Which prior fits?")
  local ranking = rank_priors(counts, report)
  report:table("fits", tabulate_fits(ranking))
  if counts.n > 0 then report:finding(ranking:finding()) end

  report:heading("How far apart are the posteriors?")
  report:table("distances", tabulate_distances(ranking))
  report_merging(ranking, counts, options, report)
end)
