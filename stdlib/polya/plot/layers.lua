-- Turns each kind of layer into a mark: a shape with its positions on the panel's axes.
local axis = require "polya.plot.axis"
local core = require "polya.core"

---@class Mark
---@field shape "line"|"points"|"band"|"stems"|"boxes"|"heat"|"rule"
---@field x any
---@field y any
---@field low? any the lower edge of a band, whose upper edge is `y`
---@field sizes? any of points, up to 1
---@field width? number of boxes
---@field steps? boolean
---@field slope? number of a rule through the point `x`, `y`
---@field z? Axis the colour scale of a heat map
---@field height_at? fun(x: number, y: number): number a heat map's position on that scale, or NaN
---@field label? string
---@field color? integer|"grey"
---@field dashed? boolean
---@field thin? boolean

local layers = {}

---@type table<string, {fields: string[], mark: fun(layer: table, panel: Panel): Mark}>
local kinds = {}

---@param layer table
---@param field string
---@param like? any a list of the length that this one must have
---@return any
local function numbers(layer, field, like)
  local given = layer[field]
  local packed, list = pcall(core.array, type(given) == "number" and { given } or given)
  if not packed then
    core.raise(("plot: %s of '%s' must be numbers, but is %s"):format(field, layer[1], given))
  end
  if like and #list ~= #like then
    local message = "plot: %s of '%s' has %d numbers, but needs %d"
    core.raise(message:format(field, layer[1], #list, #like))
  end
  return list
end

---@param count integer
---@return any
local function one_to(count)
  return core.array.fill(1, count):cumsum()
end

---@param shape string
---@param layer table
---@param panel Panel
---@param height? string the field that has the y values
---@return Mark
local function series(shape, layer, panel, height)
  local y = numbers(layer, height or "y")
  local x = layer.x and numbers(layer, "x", y) or one_to(#y)
  local mark = { shape = shape, x = panel.x:place(x), y = panel.y:place(y) }
  panel.x:cover(mark.x + 0 * mark.y) -- NaN where the other coordinate cannot be drawn
  panel.y:cover(mark.y + 0 * mark.x)
  return mark
end

---@param mark Mark
---@param panel Panel
---@return Mark
local function stand_on_zero(mark, panel)
  panel.y:cover(panel.y.log and mark.y - 0.3 or { 0 })
  if mark.width then
    panel.x:cover(mark.x - mark.width / 2)
    panel.x:cover(mark.x + mark.width / 2)
  end
  return mark
end

kinds.line = { fields = { "x", "y" } }
function kinds.line.mark(layer, panel)
  return series("line", layer, panel)
end

kinds.steps = { fields = { "x", "y" } }
function kinds.steps.mark(layer, panel)
  local mark = series("line", layer, panel)
  mark.steps = true
  return mark
end

kinds.points = { fields = { "x", "y", "weights" } }
function kinds.points.mark(layer, panel)
  local mark = series("points", layer, panel)
  if layer.weights and #mark.x > 0 then
    local weights = numbers(layer, "weights", mark.x):abs()
    if weights:min() < weights:max() then mark.sizes = (weights / weights:max()):sqrt() end
  end
  return mark
end

kinds.band = { fields = { "x", "low", "high" } }
function kinds.band.mark(layer, panel)
  local mark = series("band", layer, panel, "high")
  local low = numbers(layer, "low", mark.y)
  -- On a log scale a band that reaches 0 runs off the bottom.
  panel.y:cover(panel.y:place(low))
  mark.low = panel.y:place(panel.y.log and (low + low:abs()) / 2 + 1e-300 or low)
  return mark
end

kinds.stems = { fields = { "x", "y" } }
function kinds.stems.mark(layer, panel)
  return stand_on_zero(series("stems", layer, panel), panel)
end

---The position of each name on the x axis, which learns those that are new.
---@param names any
---@param panel Panel
---@return integer[]
local function place_names(names, panel)
  local known, place_of, used, places = panel.x.categories or {}, {}, {}, {}
  for place, name in ipairs(known) do place_of[name] = place end
  for i = 1, #names do
    local name = tostring(names[i])
    if not place_of[name] or used[name] then
      known[#known + 1], place_of[name] = name, #known + 1
    end
    used[name], places[i] = true, place_of[name]
  end
  panel.x.categories = known
  return places
end

---@param positions any
---@return number
local function least_gap(positions)
  local sorted, gap = positions:sorted(), math.huge
  for i = 2, #sorted do
    if sorted[i] > sorted[i - 1] then gap = math.min(gap, sorted[i] - sorted[i - 1]) end
  end
  return gap < math.huge and gap or 1
end

kinds.bars = { fields = { "x", "y" } }
function kinds.bars.mark(layer, panel)
  local x = layer.x and core.pack(layer.x)
  if core.type(x) == "labels" then x = place_names(x, panel) end
  local mark = series("boxes", { "bars", x = x, y = layer.y }, panel)
  mark.width = 0.8 * least_gap(mark.x)
  stand_on_zero(mark, panel)
  panel.bars_placed = panel.bars_placed + 1 -- several layers of bars stand side by side
  mark.width = mark.width / panel.bars
  mark.x = mark.x + mark.width * (panel.bars_placed - (panel.bars + 1) / 2)
  return mark
end

---Freedman and Diaconis's width, rounded, for at most 100 bins.
---@param x any finite
---@param bins? integer
---@param along Axis if its range is fixed, the bins cover only that
---@return {low: number, high: number, cells: integer}
local function choose_bins(x, bins, along)
  local low, high = x:min(), x:max()
  if along.fixed then low, high = math.max(low, along.low), math.min(high, along.high) end
  if high - low <= 1e-13 * math.abs(high) then
    local half = math.max(0.5, 1e-6 * math.abs(high))
    return { low = low - half, high = high + half, cells = 1 }
  end
  if bins then return { low = low, high = high, cells = bins } end
  local quartiles = x:quantile { 0.25, 0.75 }
  local ideal = 2 * (quartiles[2] - quartiles[1]) / #x ^ (1 / 3)
  local width = axis.round_step(math.max((high - low) / 100, math.min(ideal, (high - low) / 12)))
  if (x - x // 1):max() == 0 then -- each bin holds equally many whole numbers
    width = math.max(width, 1)
    low = low // width * width - 0.5
  else
    low = low // width * width
  end
  local cells = math.floor((high - low) / width) + 1
  return { low = low, high = low + cells * width, cells = cells }
end

kinds.histogram = { fields = { "x", "weights", "bins", "density" } }
function kinds.histogram.mark(layer, panel)
  local x = panel.x:place(numbers(layer, "x"))
  local weights = layer.weights and numbers(layer, "weights", x)
  local finite = #(0 * x):missing() == 0 and x or x:where(function(at) return at * 0 == 0 end)
  if #finite == 0 then return { shape = "boxes", x = finite, y = finite, width = 1 } end
  local bins = choose_bins(finite, layer.bins, panel.x)
  local width, heights = (bins.high - bins.low) / bins.cells, core.bin(x, bins, weights)
  local centres = bins.low + width * (one_to(bins.cells) - 0.5)
  if layer.density ~= false then
    local widths = panel.x.log and 10 ^ (centres + width / 2) - 10 ^ (centres - width / 2) or width
    heights = heights / (weights and weights:sum() or #finite) / widths
  end
  local mark = { shape = "boxes", x = centres, y = panel.y:place(heights), width = width }
  panel.y:cover(mark.y)
  return stand_on_zero(mark, panel)
end

---Covers the cells around these centres, and gives the function that finds a position's cell.
---@param centres any
---@param along Axis
---@return fun(position: number): integer?
local function cells_around(centres, along)
  if #(0 * centres):missing() > 0 then
    local message = "plot: a heat map's %s must be finite, and above 0 on a log scale"
    core.raise(message:format(along.name))
  end
  local order = centres:order()
  local sorted, edges = centres:select(order), {}
  for i = 2, #sorted do edges[i] = (sorted[i - 1] + sorted[i]) / 2 end
  edges[1] = edges[2] and 2 * sorted[1] - edges[2] or sorted[1] - 0.5
  edges[#sorted + 1] = 2 * sorted[#sorted] - edges[#sorted]
  along:cover(edges)
  local cell = 1 -- calls come in order, so the search starts where the last one ended
  return function(position)
    if position < edges[1] or position > edges[#edges] then return nil end
    while position < edges[cell] do cell = cell - 1 end
    while position > edges[cell + 1] do cell = cell + 1 end
    return order[cell]
  end
end

kinds.heatmap = { fields = { "x", "y", "z", "zlabel", "zlog", "zrange" } }
function kinds.heatmap.mark(layer, panel)
  local z, scale = core.matrix(layer.z or {}), axis.new("z", layer)
  if z.rows == 0 or z.columns == 0 then core.raise("plot: a heat map needs z, a matrix") end
  local x = layer.x and numbers(layer, "x", z:row(1)) or one_to(z.columns)
  local y = layer.y and numbers(layer, "y", z) or one_to(z.rows)
  local column_at = cells_around(panel.x:place(x), panel.x)
  local row_at = cells_around(panel.y:place(y), panel.y)
  if scale.log then z = z:log() / math.log(10) end
  scale:cover(z)
  scale:finish(0)
  local function height_at(across, up)
    local i, j = row_at(up), column_at(across)
    return i and j and z:get(i, j) or 0 / 0
  end
  return { shape = "heat", x = x, y = y, z = scale, height_at = height_at }
end

kinds.hline = { fields = { "y" } }
function kinds.hline.mark(layer, panel)
  local y = panel.y:place(numbers(layer, "y", { 1 }))
  panel.y:cover(y)
  return { shape = "rule", x = 0, y = y[1], slope = 0 }
end

kinds.vline = { fields = { "x" } }
function kinds.vline.mark(layer, panel)
  local x = panel.x:place(numbers(layer, "x", { 1 }))
  panel.x:cover(x)
  return { shape = "rule", x = x[1], y = 0, slope = math.huge }
end

kinds.slope = { fields = { "x", "y", "slope" } }
function kinds.slope.mark(layer, panel)
  local x, y = numbers(layer, "x", { 1 }), numbers(layer, "y", { 1 })
  local slope = numbers(layer, "slope", { 1 })[1]
  return { shape = "rule", x = panel.x:place(x)[1], y = panel.y:place(y)[1], slope = slope }
end

layers.STYLE = { "label", "color", "dashed", "thin" }

---@param layer table
---@return table
local function kind_of(layer)
  if kinds[layer[1]] then return kinds[layer[1]] end
  local names = {}
  for name in pairs(kinds) do table.insert(names, name) end
  table.sort(names)
  return core.raise("plot: " .. core.unknown("layer", layer[1], names))
end

---@param layer table
---@param panel Panel
---@return Mark
function layers.mark(layer, panel)
  local kind, named = kind_of(layer), {}
  for key, value in pairs(layer) do named[key] = key ~= 1 and value or nil end
  local allowed = { table.unpack(kind.fields) }
  table.move(layers.STYLE, 1, #layers.STYLE, #allowed + 1, allowed)
  core.check_options(named, allowed, ("plot: in '%s'"):format(layer[1]))
  if layer.bins and not (math.type(layer.bins) and layer.bins >= 1 and layer.bins <= 1e4) then
    core.raise(("plot: bins must be a whole number from 1 to 10000, but is %s"):format(layer.bins))
  end
  if layer.color and layer.color ~= "grey" and not math.tointeger(layer.color) then
    core.raise(('plot: color must be a whole number or "grey", but is %s'):format(layer.color))
  end
  local mark = kind.mark(layer, panel)
  for _, field in ipairs(layers.STYLE) do mark[field] = layer[field] end
  return mark
end

return layers
