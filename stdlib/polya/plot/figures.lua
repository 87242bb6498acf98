-- The natural picture of each kind of value.
local core = require "polya.core"
local lists = require "polya.lists"

local figures = {}

local MOST_BARS, CURVE_POINTS, SURFACE_POINTS = 20, 400, 90

---The indices of the largest numbers, largest first.
---@param numbers any
---@return any
local function top(numbers)
  return lists.descending(numbers):slice(1, math.min(#numbers, MOST_BARS))
end

---@param labels any
---@return string[]
local function as_text(labels)
  local texts = {}
  for i = 1, #labels do
    local label = labels[i] or "(missing)"
    texts[i] = type(label) == "number" and ("%.15g"):format(label) or label
  end
  return texts
end

---@param tally any
---@return Figure
function figures.tally(tally)
  if not tally.listed or core.type(tally:values()) == "matrix" then
    local spectrum = tally:spectrum()
    return {
      { "points", x = spectrum.times, y = spectrum.labels },
      xlabel = "times seen", ylabel = "labels", xlog = true, ylog = true,
    }
  end
  local shown = top(tally:counts())
  return {
    { "bars", x = as_text(core.select(tally:values(), shown)), y = tally:counts():select(shown) },
    ylabel = "count",
    title = #shown < tally.k and ("The %d commonest of %d labels"):format(#shown, tally.k) or nil,
  }
end

---@param list any an array or labels
---@return any
local function present(list)
  if #list:missing() == 0 then return list end
  return list:where(function(item) return item ~= nil and item == item end)
end

---@param labels any
---@return Figure
function figures.labels(labels)
  return figures.tally(core.tally(present(labels)))
end

---@param numbers any
---@return Figure
function figures.array(numbers)
  local x = present(numbers)
  if #x > 0 and x:max() - x:min() <= 2 * MOST_BARS and (x - x // 1):max() == 0 then
    local counted = core.tally(x)
    return { { "bars", x = counted:values(), y = counted:counts() }, ylabel = "count" }
  end
  local figure = { { "histogram", x = x }, ylabel = "density" }
  local q = #x > 0 and x:quantile { 0, 0.05, 0.95, 1 }
  if q and q[3] > q[2] and q[4] - q[1] > 10 * (q[3] - q[2]) then -- outliers would hide the rest
    local low, high = math.max(q[1], 2 * q[2] - q[3]), math.min(q[4], 2 * q[3] - q[2])
    local shown = core.bin(x, { low = low, high = high, cells = 1 })[1]
    figure.xrange = { low, high }
    figure.title = ("%d of %d values lie outside this range"):format(#x - shown, #x)
  end
  return figure
end

---@param points any
---@param weights? any
---@return Figure
function figures.matrix(points, weights)
  if points.columns == 1 then return figures.array(points:column(1)) end
  return {
    { "points", x = points:column(1), y = points:column(2), weights = weights },
    xlabel = "coordinate 1", ylabel = "coordinate 2",
  }
end

---@param measure any
---@return Figure
function figures.measure(measure)
  if measure.dimension > 1 then return figures.matrix(measure:atoms(), measure:weights()) end
  return { { "stems", x = measure:atoms(), y = measure:weights() }, ylabel = "weight" }
end

---@param law any
---@return Figure
function figures.label_law(law)
  local names, chances, labels = { "(new)" }, { law.new }, law:labels()
  if #labels > 0 then
    local each = law:pdf(labels)
    local shown = top(each)
    table.move(as_text(core.select(labels, shown)), 1, #shown, 2, names)
    table.move(each:select(shown), 1, #shown, 2, chances)
  end
  local title = ("A new label, and the %d likeliest of %d"):format(MOST_BARS, #labels)
  return {
    { "bars", x = names, y = chances },
    ylabel = "probability", title = #labels > MOST_BARS and title or nil,
  }
end

---Nearly all the mass, but of a heavy tail only the start; and an end of the support that is near.
---@param law any
---@return number, number
local function window(law)
  local q, ends = law:quantile { 0.001, 0.1, 0.9, 0.999 }, law:support()
  local body = q[3] - q[2]
  local low, high = math.max(q[1], q[2] - 1.5 * body), math.min(q[4], q[3] + 1.5 * body)
  local margin = (high - low) / 20
  return math.max(low - margin, ends[1]), math.min(high + margin, ends[2])
end

---An even grid, and quantiles so that no narrow peak is missed. A pole at an end is cut off.
---@param law any
---@param mass number
---@return table
local function density_layer(law, mass)
  local low, high = window(law)
  local even = core.array.linspace(low, high, CURVE_POINTS)
  local x = even:totable()
  for _, q in ipairs(law:quantile(core.array.linspace(0.02, 0.98, 49))) do
    if q > even[2] and q < even[#even - 1] then table.insert(x, q) end
  end
  local sorted = core.array(x):sorted()
  return { "line", x = sorted, y = mass * law:pdf(sorted) }
end

---@param law any
---@return Figure
local function law_on_line(law)
  local weights, diffuse = law:weights(), law:diffuse()
  local figure = { xlabel = "x", ylabel = "density" }
  if diffuse then figure[1] = density_layer(diffuse, 1 - weights:sum()) end
  if #weights == 0 then return figure end
  local visible = weights:max() * 1e-4
  local function is_visible(_, i) return weights[i] >= visible end
  local atoms = law:atoms():where(is_visible)
  table.insert(figure, { "stems", x = atoms, y = weights:where(is_visible) })
  figure.ylabel = diffuse and "density; probability at atoms" or "probability"
  return figure
end

---@param law any
---@return table
local function surface_layer(law)
  local mean, sd, axes, z = law:mean(), law:sd(), {}, {}
  for j = 1, 2 do
    axes[j] = core.array.linspace(mean[j] - 3.5 * sd[j], mean[j] + 3.5 * sd[j], SURFACE_POINTS)
  end
  for i, y in ipairs(axes[2]) do
    z[i] = law:pdf(core.matrix.from_columns { axes[1], core.array.fill(y, SURFACE_POINTS) })
  end
  return { "heatmap", x = axes[1], y = axes[2], z = z, zlabel = "density" }
end

---@param law any
---@return Figure
function figures.law(law)
  if law.dimension == 1 then return law_on_line(law) end
  if law.discrete then return figures.matrix(law:atoms(), law:weights()) end
  if law.dimension > 2 then
    local mean, sd = law:mean(), law:sd()
    return {
      { "band", low = mean - 2 * sd, high = mean + 2 * sd, label = "± 2 sd" },
      { "line", y = mean, label = "mean" },
      xlabel = "coordinate",
    }
  end
  local figure = { surface_layer(law:diffuse()), xlabel = "coordinate 1", ylabel = "coordinate 2" }
  if #law:weights() > 0 then figure[2] = figures.matrix(law:atoms(), law:weights())[1] end
  return figure
end

---@param model any
---@return Figure
function figures.model(model)
  local standing = core.standing(model)
  if not standing.learns and model.tail then
    local sizes = core.array.logspace(1e-4, 10, CURVE_POINTS // 4)
    return {
      { "line", x = sizes, y = sizes:map(function(size) return model:tail(size) end) },
      xlabel = "jump size", ylabel = "expected number of larger jumps", xlog = true,
    }
  end
  if standing.supervised or not standing.learns then
    local hint = standing.supervised and "; plot its predictive at an input, m:predict(x)" or ""
    core.raise(("plot: %s has no picture%s"):format(model, hint))
  end
  local figure = figures.of(model:predict())
  if figure.xlabel == "x" then figure.xlabel = "next observation" end
  return figure
end

---Positive, over three decades, and crowded at the low end.
---@param x any
---@return boolean
local function suits_log(x)
  x = present(x)
  return #x > 2 and x:min() > 0 and x:max() >= 1000 * x:min() and x:quantile(0.5) < x:max() / 10
end

---@param x any
---@return string
local function layer_kind(x)
  if core.type(x) == "labels" then return #x <= 2 * MOST_BARS and "bars" or "line" end
  if #x < 2 or #x:missing() > 0 then return "points" end
  return (x:slice(2) - x:slice(1, -2)):min() > 0 and "line" or "points"
end

---Dates become years; other text gives bars or, if there is much of it, row numbers.
---@param f Frame
---@param name string
---@return any x, string kind, string label
local function abscissa(f, name)
  local x = f:column(name)
  local years = core.type(x) == "labels" and core.try_years(x)
  if core.type(years) == "array" then x = years end
  local kind = layer_kind(x)
  if core.type(x) == "array" then return x, kind, name end
  if kind == "bars" then return as_text(x), kind, name end
  return core.array.fill(1, #x):cumsum(), "points", "row"
end

---@param f Frame
---@return Figure
function figures.frame(f)
  local names, panels = f:names(), {}
  if #names == 0 then core.raise("plot: the frame has no columns") end
  local x, kind, xlabel = abscissa(f, names[1])
  for j = 2, #names do
    local y = f:column(names[j])
    if core.type(y) == "array" and #panels < 9 then
      table.insert(panels, {
        { kind, x = x, y = y }, xlabel = xlabel, ylabel = names[j],
        xlog = kind ~= "bars" and suits_log(x), ylog = kind ~= "bars" and suits_log(y),
      })
    end
  end
  if #panels == 0 then
    panels[1] = figures.of(f:column(names[1]))
    panels[1].xlabel = names[1]
  end
  local figure = #panels == 1 and panels[1] or { panels = panels }
  figure.title = f:title() or figure.title
  return figure
end

---A list of numbers, of strings or of rows, as opposed to a figure.
---@param value table
---@return boolean
local function is_data(value)
  local first = value[1]
  if type(first) == "table" and not getmetatable(first) then return type(first[1]) == "number" end
  return type(first) == "number" or type(first) == "string" and next(value, #value) == nil
end

---@param value any
---@return Figure
function figures.of(value)
  local indexable = type(value) == "table" or core.type(value) ~= type(value)
  if indexable and type(value.figure) == "function" then return value:figure() end
  if type(value) == "table" then
    if is_data(value) then return figures.of(core.pack(value)) end
    return type(value[1]) == "string" and { value } or value
  end
  local kind = core.implements(value, "law") and "law" or core.type(value)
  if not figures[kind] then core.raise(("plot: %s has no picture"):format(tostring(value))) end
  return figures[kind](value)
end

return figures
