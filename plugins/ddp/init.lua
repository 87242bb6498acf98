-- The credible bands and pictures of a dependent Dirichlet process.
local core = require "polya.core"

local DRAWS, LEVEL = 400, 0.9

---@param verb string
---@param name string
---@param p any
---@return number
local function probability(verb, name, p)
  if type(p) ~= "number" or not (p > 0 and p < 1) then
    core.raise(("%s: %s must be a number in (0, 1), but is %s"):format(verb, name, tostring(p)))
  end
  return p
end

---@param model any
---@param verb string
---@param input any
---@param draws? integer
---@return any[] laws
local function random_laws(model, verb, input, draws)
  local laws = core.ddp_random_laws(model, input, draws or DRAWS)
  if laws[1].dimension > 1 then core.raise(verb .. ": y must be a number, but is a vector") end
  return laws
end

---@param columns table ends with `lower` and `upper`
---@param values any
---@param level number
local function add_interval(columns, values, level)
  table.insert(columns[#columns - 1][2], values:quantile((1 - level) / 2))
  table.insert(columns[#columns][2], values:quantile((1 + level) / 2))
end

---@class BandOptions
---@field at? any the inputs; by default a grid over those seen, or the labels seen
---@field quantile? number which quantile of y; by default its mean
---@field level? number the probability inside the band; by default 0.9
---@field draws? integer of the random law at each input; by default 400

--- The conditional mean of y, or a conditional quantile, with a pointwise credible band.
--- The frame has the inputs, the `estimate`, and the `lower` and `upper` ends. The estimate of a
--- mean is its posterior mean, and that of a quantile its posterior median.
---
--- ```lua
--- local prior = ddp{alpha = 1, base = law.normal(0, 1), atoms = kernel.rbf{}, noise_sd = 0.2}
--- local m = prior:update({0, 0.4, 1, 1.5}, {0.1, -1.2, 0.6, -1.5})
--- print(m:bands{at = {0, 1, 2}, quantile = 0.9})
--- ```
---@param model any
---@param options? BandOptions
---@return any frame
local function bands(model, options)
  options = core.check_options(options, { "at", "quantile", "level", "draws" }, "bands")
  local pictures = require "polya.plot.ddp"
  local level = probability("bands", "level", options.level or LEVEL)
  local p = options.quantile and probability("bands", "quantile", options.quantile)
  local at = pictures.inputs(model, options.at, "bands")
  local columns = { { "x", at } }
  for j = 1, core.type(at) == "matrix" and at.columns or 0 do
    columns[j] = { "x" .. j, at:column(j) }
  end
  for _, name in ipairs { "estimate", "lower", "upper" } do table.insert(columns, { name, {} }) end
  for i = 1, core.count(at) do
    local input, values = core.slice(at, i, i), {}
    for d, law in ipairs(random_laws(model, "bands", input, options.draws)) do
      values[d] = p and law:quantile(p) or law:mean()
    end
    local drawn = core.array(values)
    columns[#columns - 2][2][i] = p and drawn:quantile(0.5) or model:predict(input):mean()
    add_interval(columns, drawn, level)
  end
  columns.title = ("Conditional %s, with a %g%% credible band"):format(
    p and p .. " quantile" or "mean", 100 * level)
  return require "polya.frame"(columns)
end

---@class ConditionalDensityOptions
---@field given any the input
---@field at? any the values of y; by default a grid over the predictive law
---@field level? number the probability inside the band; by default 0.9
---@field draws? integer of the random density; by default 400

--- The density of y at one input, with a pointwise credible band, as a frame.
--- `density` is the posterior mean; `lower` and `upper` are quantiles of draws of the random
--- density. It needs noise, without which the random law is discrete.
---
--- ```lua
--- local prior = ddp{alpha = 1, base = law.normal(0, 1), atoms = kernel.rbf{}, noise_sd = 0.2}
--- local m = prior:update({0, 0.4, 1, 1.5}, {0.1, -1.2, 0.6, -1.5})
--- print(m:density{given = 0.7, at = {-1, 0, 1}})
--- ```
---@param model any
---@param options ConditionalDensityOptions
---@return any frame
local function density(model, options)
  options = core.check_options(options, { "given", "at", "level", "draws" }, "density")
  local level = probability("density", "level", options.level or LEVEL)
  if options.given == nil then core.raise("density: given is missing; it must be an input") end
  if model.noise_sd == 0 then
    core.raise("density: noise_sd is 0, so the random law has no density; use :predict(x)")
  end
  local laws = random_laws(model, "density", options.given, options.draws)
  local mean = model:predict(options.given)
  local at = options.at or core.array.linspace(mean:quantile(0.005), mean:quantile(0.995), 200)
  at = core.array(type(at) == "number" and { at } or at)
  local rows = {}
  for d, law in ipairs(laws) do rows[d] = law:pdf(at) end
  local drawn = core.matrix(rows)
  local columns = { { "y", at }, { "density", mean:pdf(at) }, { "lower", {} }, { "upper", {} } }
  for j = 1, #at do add_interval(columns, drawn:column(j), level) end
  columns.title = ("Conditional density, with a %g%% credible band"):format(100 * level)
  return require "polya.frame"(columns)
end

--- A picture of a dependent Dirichlet process, for `plot`.
--- `what` is "bands" (the data, the median, and where 50% and 90% of new y fall) or "densities" (of
--- y at a few inputs). The default has both. With inputs in several dimensions, "bands" plots each
--- y against its predictive mean.
---
--- ```lua
--- local prior = ddp{alpha = 1, base = law.normal(0, 1), atoms = kernel.rbf{}, noise_sd = 0.2}
--- plot(prior:update({0, 0.4, 1, 1.5}, {0.1, -1.2, 0.6, -1.5}):figure("densities", {0, 1}))
--- ```
---@param model any
---@param what? string
---@param at? any the inputs to show
---@return table
local function figure(model, what, at)
  return require "polya.plot.ddp".figure(model, what, at)
end

core.extend("ddp", { bands = bands, density = density, figure = figure })
