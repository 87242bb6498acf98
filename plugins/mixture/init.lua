-- The frames and pictures of mixtures and their chains.
local core = require "polya.core"

local GRID_POINTS = 200

-- With heavy tails, an even grid would step over the bulk of the data.
---@param low number
---@param high number
---@param y any
---@return any
local function continuous_grid(low, high, y)
  local grid = core.array.linspace(low, high, GRID_POINTS)
  if #y < 4 then return grid end
  local first, third = y:quantile(0.25), y:quantile(0.75)
  local width, points = third - first, {}
  if width == 0 or width > (high - low) / 16 then return grid end
  local bulk = core.array.linspace(math.max(low, first - 3 * width),
    math.min(high, third + 3 * width), GRID_POINTS // 2)
  for _, x in ipairs(bulk) do points[#points + 1] = x end
  for _, x in ipairs(grid) do
    if x < bulk[1] or x > bulk[#bulk] then points[#points + 1] = x end
  end
  return core.array(points):sorted()
end

---@param model any
---@param seen table
---@param given any
---@return any
local function default_grid(model, seen, given)
  local low, high
  if model.n > 1 and seen.y:max() > seen.y:min() then
    local margin = (seen.y:max() - seen.y:min()) / 8
    low, high = seen.y:min() - margin, seen.y:max() + margin
  else
    local law = model:predict(given)
    low, high = law:quantile(0.02), law:quantile(0.98)
  end
  if seen.marked or seen.discrete then
    local support = model:predict(given):support()
    low = math.max(low, support[1] + (seen.discrete and 0 or high / GRID_POINTS))
    high = math.min(high, support[2])
  end
  if not seen.discrete then return continuous_grid(low, high, seen.y) end
  local counts = {}
  for x = math.ceil(low), high, math.ceil((high - low + 1) / GRID_POINTS) do
    counts[#counts + 1] = x
  end
  return core.array(counts)
end

---@class DensityOptions
---@field at? any the points; by default a grid over the data
---@field level? number the probability inside the band; by default 0.9
---@field given? any the input of a regression, or the name of a group

--- The predictive density with a pointwise credible band, as a frame.
--- `density` is the posterior mean; `lower` and `upper` are quantiles of the random density.
---
--- ```lua
--- local x = {-2.1, -1.9, -2.3, 1.8, 2.2, 2}
--- local m = mixture{prior = dp{alpha = 1}, component = mixture.normal{like = x}}:update(x)
--- print(m:density{at = {-2, 0, 2}, level = 0.95})
--- ```
---@param model any
---@param options? DensityOptions
---@return any frame
local function density(model, options)
  options = core.check_options(options, { "at", "level", "given" }, "density")
  local seen, level = core.mixture_data(model), options.level or 0.9
  if not options.at and seen.dimension > 1 then
    core.raise("density: at is missing; in several dimensions it must give the points, as rows")
  end
  if options.given == nil and (seen.x or seen.groups) then
    core.raise("density: given is missing; it must be " .. (seen.x and "an input" or "a group"))
  end
  local at = options.at or default_grid(model, seen, options.given)
  local bands = core.mixture_bands(model, at, level, options.given)
  local points = core.matrix(type(at) == "number" and { at } or at)
  local columns = { title = ("Predictive density, with a %g%% credible band"):format(100 * level) }
  for j = 1, points.columns do
    columns[j] = { points.columns > 1 and "x" .. j or "x", points:column(j) }
  end
  for row, name in ipairs { "density", "lower", "upper" } do
    table.insert(columns, { name, bands:row(row) })
  end
  return require "polya.frame"(columns)
end

--- The recorded quantities as a frame, with a row for each `chain` and `draw`.
--- They are the number of `clusters`, the size of the `largest`, the `log_likelihood` given the
--- clusters, and any hyperparameters. `:write(path)` saves them as CSV, for coda or ArviZ.
---
--- ```lua
--- local x = {-2.1, -1.9, -2.3, 1.8, 2.2, 2}
--- local m = mixture{prior = dp{alpha = 1}, component = mixture.normal{like = x}}
--- print(m:mcmc(x, {iterations = 100}):traces())
--- ```
---@param chain any
---@return any frame
local function traces(chain)
  local quantities, length = core.chain_quantities(chain, false), chain.iterations
  local rows = core.array.fill(1, chain.chains * length):cumsum() - 1
  local columns = { { "chain", rows // length + 1 }, { "draw", rows % length + 1 } }
  for _, each in ipairs(quantities) do table.insert(columns, { each.quantity, each.trace }) end
  return require "polya.frame"(columns)
end

--- The effective sample size and split R-hat of each recorded quantity, with a plain verdict.
--- Chains count as mixed if every R-hat is at most 1.05 and every effective size at least 100;
--- `:info().mixed` says whether they do. A quantity that never changed has neither.
---
--- ```lua
--- local x = {-2.1, -1.9, -2.3, 1.8, 2.2, 2}
--- local m = mixture{prior = dp{alpha = 1}, component = mixture.normal{like = x}}
--- print(m:mcmc(x, {iterations = 1000}):diagnostics())
--- ```
---@param chain any
---@return any frame
local function diagnostics(chain)
  local columns = {
    { "quantity", {} }, { "mean", {}, format = "%.5g" }, { "sd", {}, format = "%.3g" },
    { "ess", {}, format = "%.0f" }, { "rhat", {}, format = "%.3f" },
  }
  local doubtful = {}
  for _, each in ipairs(core.chain_quantities(chain, true)) do
    for _, column in ipairs(columns) do table.insert(column[2], each[column[1]]) end
    if not each.mixed then table.insert(doubtful, each.quantity) end
  end
  local failure = "The chains have NOT mixed, judging by %s: R-hat should be at most 1.05 and the "
    .. "effective size at least 100. Do not rely on them yet; :continue(%d) runs them for longer."
  columns.info = { mixed = #doubtful == 0 }
  columns.notes = {
    #doubtful == 0 and "These checks find no sign that the chains have failed to mix."
      or failure:format(table.concat(doubtful, ", "), 3 * chain.iterations),
  }
  return require "polya.frame"(columns)
end

--- A picture of the posterior, for `plot`.
--- `what` is "density", "clusters" (the law of their number), "partition", "coclustering", or for a
--- chain "traces". The default is the density on the line, and otherwise the partition.
---
--- ```lua
--- local x = {-2.1, -1.9, -2.3, 1.8, 2.2, 2}
--- local m = mixture{prior = dp{alpha = 1}, component = mixture.normal{like = x}}:update(x)
--- plot(m:figure("coclustering"))
--- ```
---@param model any
---@param what? string
---@return table
local function figure(model, what)
  return require "polya.plot.mixture"(model, what)
end

core.extend("clustered", { density = density, figure = figure })
core.extend("chain", { traces = traces, diagnostics = diagnostics })
