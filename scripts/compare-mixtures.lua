-- Fits mixtures on the DP, Pitman-Yor and NGG to measurements, and says whether the choice matters.
local job = require "polya.job"

local NAMES = { "DP", "Pitman-Yor", "NGG" }
-- Draws from each of two densities, at which they are compared.
local POINTS = 500

---@param options table
---@return any data, string[] names
local function read_columns(options)
  local file = job.read(options)
  local wanted, names, columns = options.column, {}, {}
  if not wanted and #file:names() > 1 then
    job.fail(("the file has several columns (%s); choose with --column NAME[,NAME]")
      :format(table.concat(file:names(), ", ")))
  end
  for j = 1, wanted and #wanted or 1 do
    columns[j], names[j] = job.numbers(file, wanted and wanted[j], "--column")
    for earlier = 1, j - 1 do
      if names[earlier] == names[j] then job.fail(("--column names %s twice"):format(names[j])) end
    end
  end
  if #columns[1] < 3 then
    job.fail(("a comparison needs at least 3 observations, but there are %d"):format(#columns[1]))
  end
  return #columns == 1 and columns[1] or matrix.from_columns(columns), names
end

---@param n integer
---@param options table
---@return table<string, any> priors, number clusters
local function calibrate(n, options)
  local clusters = options.clusters or math.min(n - 1, math.floor(1.5 + math.log(n)))
  if clusters >= n then
    job.fail(("--clusters is %g, but must be below the %d observations"):format(clusters, n))
  end
  -- An NGG expects about n^sigma clusters even as alpha goes to 0, which bounds its sigma.
  local sigma = options.sigma or math.floor(75 * math.log(clusters) / math.log(n)) / 100
  local goal = { clusters = clusters, n = n, sigma = math.max(sigma, 1e-3) }
  return {
    DP = dp.calibrate { clusters = clusters, n = n },
    ["Pitman-Yor"] = py.calibrate(goal),
    NGG = ngg.calibrate(goal),
  }, clusters
end

---@param ranking any
---@param partitions table<string, any>
---@return any frame
local function tabulate_fits(ranking, partitions)
  local columns = {
    { "model", {} }, { "alpha", {}, format = "%.4g" }, { "sigma", {}, format = "%.3g" },
    { "log_evidence", {}, format = "%.2f" }, { "error", {}, format = "%.2f" },
    { "probability", {}, format = "%.2f" }, { "lpml", {}, format = "%.1f" },
    { "mean_clusters", {}, format = "%.1f" }, { "estimate", {} },
    notes = { "error is the Monte Carlo standard error of the log evidence. lpml is a "
      .. "leave-one-out score; higher is better. estimate is the number of clusters in the point "
      .. "partition." },
  }
  for _, row in ipairs(ranking:rows()) do
    local model = ranking:posterior(row.model)
    local prior = model:params().prior
    row.alpha, row.sigma, row.lpml = prior.alpha, prior.sigma or 0, model:lpml()
    row.mean_clusters, row.estimate = model:cluster_law():mean(), partitions[row.model]:max()
    for _, column in ipairs(columns) do table.insert(column[2], row[column[1]]) end
  end
  return frame(columns)
end

---@param labels any
---@return number
local function entropy(labels)
  local counts, sum = tally(labels):spectrum(), 0
  for i, size in ipairs(counts.times) do
    sum = sum - counts.labels[i] * size / #labels * math.log(size / #labels, 2)
  end
  return sum
end

---Total variation is the mean of |p - q| / (p + q) under the average of the two laws.
---@param p any
---@param q any
---@return number
local function density_gap(p, q)
  local sum = 0
  for _, source in ipairs { p, q } do
    local points = source:sample(POINTS)
    local gap = p:log_pdf(points) - q:log_pdf(points) ---@type any
    local ratio = (gap:abs() * -1):exp() ---@type any
    sum = sum + ((1 - ratio) / (1 + ratio)):mean() / 2
  end
  return sum
end

---@param ranking any
---@param partitions table<string, any>
---@return any frame
local function tabulate_distances(ranking, partitions)
  local rows = {}
  for i, a in ipairs(NAMES) do
    for _, b in ipairs { table.unpack(NAMES, i + 1) } do
      local first, second = ranking:posterior(a), ranking:posterior(b)
      local x, y = partitions[a], partitions[b]
      table.insert(rows, {
        a = a, b = b, densities = density_gap(first:predict(), second:predict()),
        counts = distance(first:cluster_law(), second:cluster_law(), { metric = "tv" }),
        partitions = math.max(0, 2 * entropy(x * (y:max() + 1) + y) - entropy(x) - entropy(y)),
      })
    end
  end
  local columns = {
    { "a", {} }, { "b", {} }, { "densities", {}, format = "%.3f" },
      { "counts", {}, format = "%.2f" },
    { "partitions", {}, format = "%.3f" },
    notes = { "densities and counts are the total variation between the predictive densities, and "
      .. "between the laws of the number of clusters. partitions is the variation of information "
      .. "between the point partitions, in bits. All are Monte Carlo estimates." },
  }
  for _, row in ipairs(rows) do
    for _, column in ipairs(columns) do table.insert(column[2], row[column[1]]) end
  end
  return frame(columns)
end

---@param distances any
---@param threshold number
---@return string
local function verdict(distances, threshold)
  local density, counts = distances.densities:max(), distances.counts:max()
  return ("For prediction the prior %s: the densities differ by at most %.3f in total variation. "
    .. "The point partitions %s. The laws of the number of clusters differ by up to %.2f."):format(
    density < threshold and "does not matter" or "matters", density,
    distances.partitions:max() < 1e-9 and "are the same"
      or ("differ by up to %.2g bits"):format(distances.partitions:max()), counts)
end

---@param ranking any
---@param name string
---@param report any
local function report_densities(ranking, name, report)
  local best = ranking.model[1]
  local figure = ranking:posterior(best):figure("density")
  local grid = table.remove(figure).x
  local columns = { { "x", grid } }
  figure[#figure].label, figure[#figure].color = "90% band of " .. best, nil
  for i, model in ipairs(NAMES) do
    local density = ranking:posterior(model):predict():pdf(grid)
    if model == best then figure[2].color = i end
    table.insert(columns, { model, density })
    table.insert(figure, { "line", x = grid, y = density, label = model, color = i })
  end
  figure.title, figure.xlabel = "Predictive densities", name
  report:figure("densities", figure)
  report:table("densities", frame(columns), { show = false })
end

---@param ranking any
---@param what string
---@param axes string[]
---@return table
local function side_by_side(ranking, what, axes)
  local panels = {}
  for i, model in ipairs(NAMES) do
    local panel = ranking:posterior(model):figure(what)
    panel.title, panel.xlabel, panel.ylabel = model, axes[1] or panel.xlabel,
      axes[2] or panel.ylabel
    panels[i] = panel
  end
  return { panels = panels, columns = #NAMES, width = 1500, height = 480 }
end

---@param ranking any
---@param partitions table<string, any>
---@param names string[]
---@param report any
local function report_clusters(ranking, partitions, names, report)
  local counts =
    { title = "Number of clusters", xlabel = "clusters", ylabel = "posterior probability" }
  local labels = {}
  for i, model in ipairs(NAMES) do
    local law = ranking:posterior(model):cluster_law()
    table.insert(counts, { "line", x = law:atoms(), y = law:weights(), label = model, color = i })
    table.insert(counts, { "points", x = law:atoms(), y = law:weights(), color = i })
    labels[i] = { model, partitions[model] }
  end
  report:figure("clusters", counts, { show = false })
  report:figure("partitions", side_by_side(ranking, "partition", names), { show = false })
  report:figure("coclustering", side_by_side(ranking, "coclustering", {}), { show = false })
  report:table("partitions", frame(labels), { show = false })
end

job.run({
  name = "compare-mixtures",
  summary = "Fits mixtures on the DP, Pitman-Yor and NGG to measurements, and says whether the "
    .. "choice matters.",
  example = "polya --run compare-mixtures faithful.csv --column eruptions,waiting --out results",
  arguments = { { "file", help = "a CSV file, or - for standard input" } },
  options = {
    { "column", value = "NAME[,NAME]", type = "list", help = "the columns of measurements" },
    { "clusters", value = "K", type = "number", min = 1.01, max = 1e4,
      help = "how many clusters every prior expects; by default about 1 + log(n)" },
    { "sigma", value = "S", type = "number", min = 0.001, max = 0.99,
      help = "the discount of Pitman-Yor and NGG; by default 0.75 log(K) / log(n)" },
    { "particles", value = "N", type = "integer", min = 16, max = 1e6,
      help = "more give a smaller Monte Carlo error" },
    { "threshold", value = "D", type = "number", min = 1e-3, max = 1, default = 0.05,
      help = "the distance below which two densities count as the same" },
  },
}, arg, function(options, report)
  local data, names = read_columns(options)
  local n = #data
  local priors, clusters = calibrate(n, options)
  local component = (#names == 1 and mixture.normal or mixture.mvnormal) { like = data }
  report:text(("Read %d observations of %s. Every prior expects %g normal clusters among them.")
    :format(n, table.concat(names, ", "), clusters))
  report:values { n = n, clusters = clusters }

  local models, partitions = {}, {}
  for _, name in ipairs(NAMES) do
    models[name] = mixture { prior = priors[name], component = component,
      particles = options.particles }
  end
  local ranking = compare(models, data)
  for _, name in ipairs(NAMES) do partitions[name] = ranking:posterior(name):partition() end
  report:heading("Which prior fits?")
  report:table("fits", tabulate_fits(ranking, partitions))
  report:finding(ranking:finding())

  report:heading("How far apart are the posteriors?")
  local distances = tabulate_distances(ranking, partitions)
  report:table("distances", distances)
  report:finding(verdict(distances, options.threshold))
  if #names == 1 then report_densities(ranking, names[1], report) end
  if #names == 2 then
    report:figure("densities", side_by_side(ranking, "density", names), { show = false })
  end
  report_clusters(ranking, partitions, names, report)
end)
