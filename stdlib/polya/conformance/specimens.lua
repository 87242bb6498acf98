-- A model of any family, and a few observations for it, taken from the examples in the help.
local core = require "polya.core"
local examples = require "polya.conformance.examples"
local expect = require "polya.conformance.expect"

---@class Specimen
---@field family table its declaration
---@field prior any if the family does not learn, just one of its models
---@field x? any the inputs of a supervised family
---@field y any
---@field n integer
local Specimen = {}
Specimen.__index = Specimen

local specimens = {}

local SIZE, FEWEST = 14, 5

---@param first integer
---@param last integer
---@return integer[] indices in descending order if last is the smaller
function specimens.range(first, last)
  local indices = {}
  for i = first, last, first <= last and 1 or -1 do table.insert(indices, i) end
  return indices
end

---Whether a predictive gives a chance to each of its `labels`, and one to all `new` ones.
---@param law any
---@return boolean
function specimens.is_on_labels(law)
  local methods = (core.declaration(law) or { methods = {} }).methods
  return (methods.labels and methods.new and methods.pdf) ~= nil
end

---The arguments of `update` for these observations.
---@param indices integer[]
---@return any, any?
function Specimen:batch(indices)
  local y = core.select(self.y, indices)
  if self.x then return core.select(self.x, indices), y end
  return y, nil
end

---The posterior after the first observations; by default all.
---@param count? integer
---@param prior? any
---@return any
function Specimen:after(count, prior)
  prior = prior or self.prior
  return count == 0 and prior or prior:update(self:batch(specimens.range(1, count or self.n)))
end

---The law of observation i, whose input is given bare where that is possible.
---@param model any
---@param i integer
---@return any
function Specimen:predict(model, i)
  if not self.x then return model:predict() end
  return model:predict(core.type(self.x) == "matrix" and core.select(self.x, { i }) or self.x[i])
end

---Of observation i under a model's predictive; nil if that has no density.
---@param model any
---@param i integer
---@return number?
function Specimen:log_density(model, i)
  local law = self:predict(model, i)
  if specimens.is_on_labels(law) then
    local chance = law:pdf(self.y[i])
    return math.log(chance > 0 and chance or law.new)
  end
  if not core.implements(law, "law") then return nil end
  return law:log_pdf(core.select(self.y, { i }))[1]
end

---The family's own example, the rest of its plugin's, and then others that mention the plugin.
---@param plugin table
---@param family table
---@return string[]
local function examples_for(plugin, family)
  local codes = { family.example }
  for _, list in ipairs({ plugin.functions, plugin.families, plugin.metrics }) do
    for _, declared in ipairs(list) do codes[#codes + 1] = declared.example end
  end
  for _, other in ipairs(core.plugins()) do
    for _, declared in ipairs(other.families) do
      local code = declared.example or ""
      if code:find(plugin.name, 1, true) then table.insert(codes, code) end
    end
  end
  for _, method in ipairs(family.methods) do
    if method.owner ~= "model" then codes[#codes + 1] = method.example end
  end
  return codes
end

---A posterior is best, since its data and parameters are known to go together.
---@param watched Watched
---@param name string
---@return any model, any[]? data
local function find_in(watched, name)
  for _, lesson in ipairs(watched.lessons) do
    if lesson.model.family == name then return lesson.model, lesson.data end
  end
  for _, model in ipairs(watched.models) do
    if model.family == name then return model, nil end
  end
end

---What the methods of a sibling's posterior make from its data, as `mcmc` makes a chain.
---@param plugin table
---@param sibling table
---@param name string of the family wanted
---@return any
local function made_by(plugin, sibling, name)
  local found, specimen = pcall(specimens.of, plugin, sibling)
  for _, method in ipairs(found and sibling.methods or {}) do
    if method.owner == sibling.name and method.returns == "model" then
      local prior = specimen.prior
      local made, model = pcall(prior[method.name], prior,
        specimen:batch(specimens.range(1, specimen.n)))
      if made and model.family == name then return model end
    end
  end
end

---@param plugin table
---@param family table
---@return any model, any[]? data
local function find_model(plugin, family)
  for _, code in ipairs(examples_for(plugin, family)) do
    local model, data = find_in(examples.watch(code), family.name)
    if model then return model, data end
  end
  for _, sibling in ipairs(family.hidden and not family.slots.observe and plugin.families or {}) do
    local model = sibling.slots.observe and made_by(plugin, sibling, family.name)
    if model then return model, nil end
  end
  if family.hidden then expect.skip("it has no constructor, and no example builds one") end
  local _, model = pcall(core[family.name], {})
  expect.that(core.type(model) == "model", "no example builds a model to check")
  return model, nil
end

---Evenly spaced observations from the example's data, if it has enough and they have an order.
---@param specimen Specimen
---@param data any[]
---@return boolean
local function borrow_data(specimen, data)
  local supervised = specimen.family.supervised
  local counted, count = pcall(core.count, data[1])
  if not counted or not pcall(core.select, data[1], { 1 }) then return false end
  local can_sample = specimen.family.slots.sample and not supervised
  if count < (can_sample and FEWEST or 3) then return false end
  local indices = {}
  specimen.n = math.min(SIZE, count)
  for i = 1, specimen.n do indices[i] = i * count // specimen.n end
  specimen.x = supervised and core.select(data[1], indices) or nil
  specimen.y = core.select(data[supervised and 2 or 1], indices)
  return true
end

---A partition is worth checking only if it has both ties and several blocks.
---@param specimen Specimen
local function simulate_data(specimen)
  local prior = specimen.prior
  expect.that(specimen.family.slots.sample, "it cannot sample, so its example must show at least 3 "
    .. "observations, in one list")
  specimen.n = SIZE
  specimen.x = specimen.family.supervised and core.array.linspace(0, 3, SIZE) or nil
  for _ = 1, 100 do
    specimen.y = prior:sample(specimen.x or SIZE)
    local k = core.implements(prior, "partition") and specimen:after().k
    if not k or k >= 3 and k <= SIZE - 3 then return end
  end
end

---@param plugin table
---@param family table
---@return Specimen
function specimens.of(plugin, family)
  local model, data = find_model(plugin, family)
  local specimen = setmetatable({ family = family, prior = model, n = 0 }, Specimen)
  if not family.slots.observe then return specimen end
  specimen.prior = model:prior()
  if not (data and borrow_data(specimen, data)) then simulate_data(specimen) end
  return specimen
end

---The prior with each fitted number that allows it multiplied by `factor`; nil if none does.
---@param model any
---@param factor number
---@return any?
function specimens.moved(model, factor)
  local values, prior = core.coordinates(model):totable(), nil
  for i, value in ipairs(values) do
    values[i] = value * factor
    local allowed, moved = pcall(core.prior_at, model, values)
    if allowed and value ~= 0 then prior = moved else values[i] = value end
  end
  return prior
end

return specimens
