-- Pictures of trait allocations, and of what their models predict.
local core = require "polya.core"
local frames = require "polya.traits.frames"

local MOST_ROWS, MOST_COLUMNS, MOST_CELLS, MOST_BARS = 150, 500, 22500, 15

local figures = {}

---The centres of `blocks` equal parts of 1 to `count`.
---@param count integer
---@param blocks integer
---@return any
local function centres(count, blocks)
  return (core.array.fill(1, blocks):cumsum() - 0.5) * (count / blocks) + 0.5
end

---@param allocation any
---@return table
local function ordered_matrix(allocation)
  local n, k = allocation.n, allocation.k
  local rows = math.min(n, MOST_ROWS)
  local columns = math.min(k, MOST_COLUMNS, MOST_CELLS // rows)
  local label = allocation:is_features() and "held" or "count"
  local blurred = rows * columns < n * k
  local z = core.allocation_picture(allocation:ordered(), rows, columns)
  return {
    { "heatmap", x = centres(k, columns), y = centres(n, rows), z = z,
      zlog = blurred or not allocation:is_features(),
      zlabel = blurred and "mean over a block" or label },
    xlabel = "trait, in lexicographic order", ylabel = "index",
  }
end

---@param holders any
---@param n integer
---@return table layer
local function rarefaction(holders, n)
  local sizes = frames.sizes_up_to(n)
  return { "line", x = sizes, y = core.rarefied_traits(holders, n, sizes), color = "grey",
    label = "seen, averaged over orders" }
end

---@param allocation any
---@return table
local function growth(allocation)
  return {
    { "steps", y = allocation:growth(), label = "seen, in order" },
    rarefaction(allocation:holders(), allocation.n),
    xlabel = "indices, n", ylabel = "traits",
  }
end

---@param allocation any
---@return table
local function degrees(allocation)
  local totals, x, y = allocation:totals():sorted(), {}, {}
  for i, total in ipairs(totals) do
    if total ~= x[#x] then x[#x + 1], y[#y + 1] = total, #totals - i + 1 end
  end
  return {
    { "points", x = x, y = y },
    xlabel = allocation:is_features() and "indices that hold a trait" or "a trait's total count",
    ylabel = "traits with at least as many", xlog = true, ylog = true,
  }
end

---@param allocation any
---@param kind? string
---@return table
function figures.allocation(allocation, kind)
  local pictures = { matrix = ordered_matrix, growth = growth, degrees = degrees }
  local picture = pictures[kind or "matrix"] or core.raise(
    "figure: " .. core.unknown("kind", tostring(kind), { "matrix", "growth", "degrees" }))
  if allocation.k == 0 then core.raise("figure: the allocation has no traits to show") end
  return picture(allocation)
end

---@param model any
---@param more? integer
---@return table
function figures.forecast(model, more)
  local figure = frames.accumulation(model, more):figure()
  if model.n > 0 then table.insert(figure, rarefaction(model:holders(), model.n)) end
  return figure
end

---@param prediction any
---@return table
function figures.prediction(prediction)
  local known, x, y = frames.prediction(prediction), {}, {}
  for i = 1, math.min(#known, MOST_BARS) do
    x[i], y[i] = tostring(known.trait[i]), known.chance[i]
  end
  if prediction.independent then
    x[#x + 1], y[#y + 1] = "(any new)", 1 - prediction.new:pdf(0)
  elseif #x == 0 then
    core.raise("figure: no trait has been seen, so there are no chances to show")
  end
  return { { "bars", x = x, y = y }, ylabel = "chance at the next index", yrange = { 0, 1 } }
end

return figures
