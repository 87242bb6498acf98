-- The pictures of a mixture or a chain, by name.
local core = require "polya.core"

local MOST_LABELLED, MOST_PANELS, MOST_CELLS = 7, 12, 120

---@type table<string, fun(model: any, seen: table): table>
local pictures = {}

---The positions of each distinct value, and the values in order of arrival.
---@param values any
---@return table<any, integer[]>, any[]
local function positions_of(values)
  local positions, order = {}, {}
  for i, value in ipairs(values) do
    if not positions[value] then positions[value], order[#order + 1] = {}, value end
    table.insert(positions[value], i)
  end
  return positions, order
end

---@param model any
---@param seen table
---@param y any
---@param given any
---@return table
local function density_panel(model, seen, y, given)
  local curve = model:density { given = given }
  local panel = {
    { "band", x = curve.x, low = curve.lower, high = curve.upper, label = "90% band", color = 1 },
    { "line", x = curve.x, y = curve.density, label = "predictive", color = 1 },
    ylabel = seen.discrete and "probability" or "density",
  }
  if #y > 1 and not seen.marked then
    local bins = not seen.discrete and math.min(math.ceil(3 * math.sqrt(#y)), 80) or nil
    table.insert(panel, 1, { "histogram", x = y, bins = bins, color = "grey", label = "data" })
  end
  return panel
end

---@param values any
---@param count integer
---@return any
local function span(values, count)
  local margin = math.max((values:max() - values:min()) / 10, 1e-9 * math.abs(values:max()), 1e-90)
  return core.array.linspace(values:min() - margin, values:max() + margin, count)
end

---@param model any
---@param seen table
---@return table
local function regression_map(model, seen)
  local x, y, columns = span(seen.x, 40), span(seen.y, 60), {}
  for i, law in ipairs(model:predict(x)) do columns[i] = law:pdf(y) end
  return {
    { "heatmap", x = x, y = y, z = core.matrix(columns):transposed(), zlabel = "density of y" },
    { "points", x = seen.x, y = seen.y, color = "grey" },
    xlabel = "x", ylabel = "y",
  }
end

---@param model any
---@param seen table
---@return table
local function plane_map(model, seen)
  local x, y, points = span(seen.y:column(1), 70), span(seen.y:column(2), 70), {}
  for _, second in ipairs(y) do
    for _, first in ipairs(x) do points[#points + 1] = { first, second } end
  end
  local heights, rows = model:predict():pdf(core.matrix(points)), {}
  for i = 1, #y do rows[i] = heights:slice((i - 1) * #x + 1, i * #x) end
  return {
    { "heatmap", x = x, y = y, z = core.matrix(rows), zlabel = "density" },
    { "points", x = seen.y:column(1), y = seen.y:column(2), color = "grey" },
    xlabel = "column 1", ylabel = "column 2",
  }
end

function pictures.density(model, seen)
  if seen.dimension == 2 and model.n > 2 and not (seen.groups or seen.discrete) then
    return plane_map(model, seen)
  end
  if seen.dimension > 1 and not seen.groups then return { { model:predict() } } end
  if seen.x and (model.n == 0 or core.type(seen.x) == "matrix") or seen.dimension > 1 then
    core.raise("figure: this density has no picture; :density{at = ..., given = ...} tabulates it")
  end
  if seen.x then return regression_map(model, seen) end
  if not seen.groups or model.n == 0 then
    return density_panel(model, seen, seen.y, seen.groups and "new")
  end
  local positions, groups = positions_of(seen.groups)
  local whole = { panels = {}, columns = math.min(#groups, 2) }
  for g = 1, math.min(#groups, MOST_PANELS) do
    whole.panels[g] = density_panel(model, seen, core.select(seen.y, positions[groups[g]]),
      groups[g])
    whole.panels[g].title, whole.panels[g].legend = tostring(groups[g]), false
  end
  if #groups > MOST_PANELS then
    whole.title = ("The first %d of %d groups"):format(MOST_PANELS, #groups)
  end
  return whole
end

function pictures.clusters(model)
  local law = model:cluster_law()
  return {
    { "bars", x = law:atoms(), y = law:weights() },
    xlabel = "number of clusters", ylabel = "posterior probability",
  }
end

---@param values any an array or a matrix
---@param j integer
---@return any
local function column(values, j)
  return core.type(values) == "matrix" and values:column(j) or values
end

function pictures.partition(model, seen)
  local labels = model:partition()
  local x, y = column(seen.x or seen.y, 1), labels
  local figure = { xlabel = "observation", ylabel = "cluster", yrange = { 0, labels:max() + 1 } }
  if seen.x then
    y, figure = column(seen.y, 1), { xlabel = "x", ylabel = "y" }
  elseif seen.dimension > 1 then
    y, figure = seen.y:column(2), { xlabel = "column 1", ylabel = "column 2" }
  end
  local positions =
    positions_of(labels:map(function(label) return math.min(label, MOST_LABELLED + 1) end))
  for k, members in ipairs(positions) do
    figure[k] = {
      "points", x = core.select(x, members), y = core.select(y, members),
      color = k > MOST_LABELLED and "grey" or k,
      label = k > MOST_LABELLED and "others" or ("%d (n = %d)"):format(k, #members),
    }
  end
  return figure
end

function pictures.coclustering(model, seen)
  local order, shown = column(seen.y, 1):order(), {}
  if seen.dimension > 1 or seen.x then
    order = core.select(order, core.select(model:partition(), order):order())
  end
  local count = math.min(#order, MOST_CELLS)
  for i = 1, count do shown[i] = order[math.ceil(i * #order / count)] end
  local places = core.array.fill(1, count):cumsum()
  local axis = ("%s, by %s"):format(
    count < #order and ("%d of the observations"):format(count) or "observations",
    (seen.dimension > 1 or seen.x) and "cluster" or "value")
  return {
    { "heatmap", x = places, y = places, z = model:coclustering(shown),
      zlabel = "chance of one cluster" },
    xlabel = axis, ylabel = axis,
  }
end

function pictures.traces(chain)
  if not core.implements(chain, "chain") then
    core.raise("figure: only a chain from :mcmc has traces")
  end
  local panels, length = {}, chain.iterations
  for q, each in ipairs(core.chain_quantities(chain, false)) do
    panels[q] = { xlabel = "iteration", ylabel = each.quantity }
    for c = 1, chain.chains do
      panels[q][c] = { "line", y = each.trace:slice((c - 1) * length + 1, c * length), thin = true }
    end
  end
  return { panels = panels, columns = 1 }
end

---@param model any
---@param what? string
---@return table
return function(model, what)
  local seen = core.mixture_data(model)
  local on_line = seen.dimension == 1 and not seen.x
  local picture = pictures[what or (on_line or model.n == 0) and "density" or "partition"]
  if not picture then
    local names = { "density", "clusters", "partition", "coclustering", "traces" }
    core.raise("figure: " .. core.unknown("picture", tostring(what), names))
  end
  return picture(model, seen)
end
