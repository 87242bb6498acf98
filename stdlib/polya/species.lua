-- Accumulation curves and pictures of forecasts, for every model that has a partition rule.
local core = require "polya.core"

local SIZES, LEAST_DEFAULT, MOST = 50, 100, 1e15
local MOST_STEMS, MOST_POINTS = 60, 300

---Whole sizes from 0 to `last`: evenly spaced, or in equal ratios when that reaches far past n.
---@param last number
---@param n number
---@return number[]
local function sizes_up_to(last, n)
  local sizes, far = { 0 }, last > 100 * math.max(n, LEAST_DEFAULT)
  local ratio = (1 + last / math.max(n, 1)) ^ (1 / SIZES)
  for i = 1, SIZES do
    local size = far and math.max(n, 1) * (ratio ^ i - 1) or last * i / SIZES
    size = i == SIZES and last or math.floor(size + 0.5)
    if size > sizes[#sizes] then table.insert(sizes, size) end
  end
  return sizes
end

---@param more any
---@param n number
---@return number[]
local function sizes_of(more, n)
  local kind = core.type(more)
  if kind == "nil" then return sizes_up_to(math.max(n, LEAST_DEFAULT), n) end
  if kind == "table" or kind == "array" then return more end
  if kind ~= "number" or not (more >= 0 and more <= MOST and more % 1 == 0) then
    core.raise(("accumulation: more is %s, but must be a whole number from 0 to %g, or a list")
      :format(tostring(more), MOST))
  end
  return sizes_up_to(more, n)
end

---What the reader must know about laws that are not exact.
---@param laws any[]
---@param n number[]
---@param exact_means boolean
---@return string?
local function caveat(laws, n, exact_means)
  for i, law in ipairs(laws) do
    if law.method ~= "exact" then
      local subject = exact_means and law.method == "simulated" and "band is" or "figures are"
      return ("From n = %.0f on, the %s %s."):format(n[i], subject, law.method)
    end
  end
end

---The curve that the data themselves trace, averaged over their orders.
---@param model any
---@return {n: number[], k: number[]}
local function curve_so_far(model)
  local n, k = {}, {}
  for i = 1, SIZES do
    local size = math.ceil(model.n * (i / SIZES) ^ 2)
    if size > (n[#n] or 0) then n[#n + 1], k[#k + 1] = size, core.rarefied(model, size) end
  end
  return { n = n, k = k }
end

---@class AccumulationOptions
---@field level? number the probability within the band; 0.95 by default

---The number of distinct values to expect as more observations arrive, with a credible band.
---The frame has the sample size `n`, the mean `k`, the band from `low` to `high`, and the chance
---of `discovery` at the next observation. The methods are those of `new_law`. Its plot also
---shows the curve of the data so far, averaged over their orders.
---```lua
---local curve = py{alpha = 2, sigma = 0.5}:update{"oak", "ash", "oak"}:accumulation(200)
---print(curve)
---```
---@param model any
---@param more? number|number[] how many further observations, or an ascending list; n by default
---@param options? AccumulationOptions
---@return any frame
local function accumulation(model, more, options)
  local level = core.check_options(options, { "level" }, "accumulation").level or 0.95
  if type(level) ~= "number" or not (level > 0 and level < 1) then
    core.raise(("accumulation: level is %s, but must be in (0, 1)"):format(tostring(level)))
  end
  local sizes = sizes_of(more, model.n)
  local laws = core.forecast(model, sizes)
  local n, k, low, high = {}, {}, {}, {}
  for i, law in ipairs(laws) do
    n[i], k[i] = model.n + sizes[i], model.k + laws.numbers:get(i, 1)
    low[i] = model.k + law:quantile((1 - level) / 2)
    high[i] = model.k + law:quantile((1 + level) / 2)
  end
  return require "polya.frame" {
    { "n", n }, { "k", k }, { "low", low }, { "high", high },
    { "discovery", laws.numbers:column(2) },
    title = ("Distinct values expected, with a %g%% credible band"):format(100 * level),
    notes = { caveat(laws, n, laws.numbers:column(3):sum() == 0) },
    kind = "accumulation",
    info = { level = level, seen = curve_so_far(model) },
  }
end

---The chance of each likely number of new values.
---```lua
---plot(dp{alpha = 2}:new_law(100):figure())
---```
---@param counts any
---@return table
local function count_figure(counts)
  local low, high, x = counts:quantile(1e-4), counts:quantile(1 - 1e-4), {}
  local step = math.max(1, (high - low) // MOST_POINTS)
  for value = low, high, step do table.insert(x, value) end
  return {
    { #x <= MOST_STEMS and "stems" or "line", x = x, y = counts:pdf(x) },
    title = counts.method ~= "exact" and ("This law is %s"):format(counts.method) or nil,
    xlabel = "new values",
    ylabel = "probability",
  }
end

core.extend("count_law", { figure = count_figure })
core.extend("partition", { accumulation = accumulation })
