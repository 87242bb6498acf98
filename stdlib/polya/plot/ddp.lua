-- The pictures of a dependent Dirichlet process.
local core = require "polya.core"

local LINE_POINTS, DENSITY_POINTS, MOST_DENSITIES, MOST_INPUTS = 100, 300, 8, 1e4
local LEVELS = { 0.05, 0.25, 0.5, 0.75, 0.95 }
local KINDS = { "bands", "densities" }

local pictures = {}

---The inputs given, or else a grid over those seen, or the labels or points seen.
---@param model any
---@param at any
---@param verb string
---@return any
function pictures.inputs(model, at, verb)
  if at ~= nil then
    at = core.ddp_inputs(at)
    if core.count(at) == 0 or core.count(at) > MOST_INPUTS then
      core.raise(("%s: at has %d inputs, but must have 1 to %d"):format(verb, core.count(at),
        MOST_INPUTS))
    end
    return at
  end
  if model.n == 0 then return core.array.linspace(0, 1, LINE_POINTS) end
  local x = model:data().x
  if core.type(x) == "labels" then return core.ddp_inputs(x:distinct()) end
  if core.type(x) == "matrix" then return x end
  return core.array.linspace(x:min(), x:max(), x:max() > x:min() and LINE_POINTS or 2)
end

---@param model any
---@param at any
---@return any[] laws
local function predictions(model, at)
  local laws = model:predict(at)
  return core.count(at) == 1 and { laws } or laws
end

---@param laws any[]
---@param summary fun(law: any): number
---@return any
local function across(laws, summary)
  local values = {}
  for i, law in ipairs(laws) do values[i] = summary(law) end
  return core.array(values)
end

---@param model any
---@param at any
---@param laws any[]
---@return table
local function ribbons(model, at, laws)
  local q = {}
  for j, p in ipairs(LEVELS) do q[j] = across(laws, function(law) return law:quantile(p) end) end
  local figure = {
    { "band", x = at, low = q[1], high = q[5], label = "90% of new y", color = 1 },
    { "band", x = at, low = q[2], high = q[4], color = 1 },
    { "line", x = at, y = q[3], label = "median and quartiles", color = 1 },
    xlabel = "x", ylabel = "y",
  }
  local seen = model:data()
  if model.n > 0 then table.insert(figure, { "points", x = seen.x, y = seen.y, color = "grey" }) end
  return figure
end

---@param at any labels
---@param laws any[]
---@return table
local function medians(at, laws)
  local y = across(laws, function(law) return law:quantile(0.5) end)
  return { { "bars", x = at, y = y }, xlabel = "x", ylabel = "median of a new y" }
end

---@param model any
---@return table
local function against_means(model)
  if model.n == 0 then core.raise("figure: this prior has no picture until it has seen data") end
  local seen, panels = model:data(), {}
  local laws, y = predictions(model, seen.x), core.matrix(seen.y)
  for j = 1, y.columns do
    local means = across(laws, function(law)
      return law.dimension > 1 and law:mean()[j] or law:mean()
    end)
    panels[j] = {
      { "points", x = means, y = y:column(j) }, { "slope", slope = 1, x = means[1], y = means[1] },
      xlabel = "predictive mean", ylabel = y.columns > 1 and ("y[%d]"):format(j) or "y",
    }
  end
  return #panels == 1 and panels[1] or { panels = panels, columns = 2 }
end

---@param input any
---@return string
local function caption(input)
  if type(input) == "string" then return input end
  if type(input) == "number" then return ("x = %.4g"):format(input) end
  local parts = {}
  for j, value in ipairs(input) do parts[j] = ("%.3g"):format(value) end
  return ("x = (%s)"):format(table.concat(parts, ", "))
end

---@param model any
---@param at any
---@return table
local function densities(model, at)
  local laws, figure = predictions(model, at), { xlabel = "y", ylabel = "density" }
  if laws[1].dimension > 1 then core.raise("figure: densities need y on the line") end
  local grid = core.array.linspace(
    across(laws, function(law) return law:quantile(0.01) end):min(),
    across(laws, function(law) return law:quantile(0.99) end):max(), DENSITY_POINTS)
  for i, law in ipairs(laws) do
    local label = caption(core.type(at) == "matrix" and at:row(i) or at[i])
    figure[i] = #law:atoms() > 0 and { law, label = label }
      or { "line", x = grid, y = law:pdf(grid), label = label }
  end
  return figure
end

---@param at any
---@return any
local function a_few(at)
  local count, indices = core.count(at), {}
  local wanted = math.min(count, core.type(at) == "labels" and MOST_DENSITIES or 4)
  for i = 1, wanted do indices[i] = math.ceil((i - 0.5) * count / wanted) end
  return core.select(at, indices)
end

---@param model any
---@param what? string
---@param at? any
---@return table
function pictures.figure(model, what, at)
  if what ~= nil and what ~= KINDS[1] and what ~= KINDS[2] then
    core.raise("figure: " .. core.unknown("picture", tostring(what), KINDS))
  end
  local inputs = pictures.inputs(model, at, "figure")
  if what == "densities" then return densities(model, at and inputs or a_few(inputs)) end
  if model:predict(core.slice(inputs, 1, 1)).dimension > 1 then return against_means(model) end
  local first
  if core.type(inputs) == "matrix" then
    first = against_means(model)
  elseif core.type(inputs) == "labels" then
    first = medians(inputs, predictions(model, inputs))
  else
    first = ribbons(model, inputs:sorted(), predictions(model, inputs:sorted()))
  end
  if what then return first end
  return { panels = { first, densities(model, a_few(inputs)) }, columns = 2, width = 1300,
    height = 500 }
end

return pictures
