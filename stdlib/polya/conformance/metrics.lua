-- Checks that metrics obey the axioms that they claim.
local core = require "polya.core"
local examples = require "polya.conformance.examples"
local expect = require "polya.conformance.expect"
local specimens = require "polya.conformance.specimens"

local metrics = {}

---@param values any[]
---@param options table
---@return table[][] details with a hole where the distance does not exist
local function all_distances(values, options)
  local details = {}
  for i, a in ipairs(values) do
    details[i] = {}
    for j, b in ipairs(values) do
      local exists, detail = pcall(core.distance.detail, a, b, options)
      if not exists and not core.was_undefined() then error(detail, 0) end
      details[i][j] = exists and detail or nil
    end
  end
  return details
end

---@param ... table
---@return number
local function slack(...)
  local sum = 0
  for _, detail in ipairs({ ... }) do
    local errors = detail.kind == "monte carlo" and 6 or 1
    sum = sum + 1e-7 * (1 + detail.value) + errors * (detail.error or 0)
  end
  return sum
end

---A bound on a metric need not obey the triangle inequality.
---@param details table[][]
---@param i integer
---@param j integer
local function check_detours(details, i, j)
  local direct = details[i][j]
  for via, first in pairs(direct.kind ~= "upper bound" and details[i] or {}) do
    local second = details[via][j]
    if second then
      expect.that(direct.value <= first.value + second.value + slack(direct, first, second),
        "the triangle inequality fails: %g > %g + %g", direct.value, first.value, second.value)
    end
  end
end

---@param claims {symmetric: boolean, triangle: boolean}
---@param values any[]
---@param options table
local function check_axioms(claims, values, options)
  local details, measured = all_distances(values, options), false
  for i, row in ipairs(details) do
    for j, detail in pairs(row) do
      local back = details[j][i]
      measured = true
      expect.that(detail.value >= 0, "a distance is %g", detail.value)
      expect.that(i ~= j or detail.value <= slack(detail),
        "%s is %g from itself", values[i], detail.value)
      expect.that(not (claims.symmetric and back) or detail.value == back.value
        or math.abs(detail.value - back.value) <= slack(detail, back),
        "it is not symmetric: %g one way, and %g back", detail.value, back and back.value or 0)
      if claims.triangle then check_detours(details, i, j) end
    end
  end
  if not measured then expect.skip("the distance does not exist between these values") end
end

---Two small steps in one direction: where a squared distance breaks the triangle inequality.
---@param values any[]
---@param model any
local function add_neighbours(values, model)
  for _, factor in ipairs(core.type(model) == "model" and { 0.9, 0.8 } or {}) do
    local prior = specimens.moved(model, factor)
    local has_data = (model.n or 0) > 0
    if prior and (not has_data or core.standing(model).carries) then
      table.insert(values, has_data and core.carried(prior, model) or prior)
    end
  end
end

---Between the values that the metric's example compares, and their neighbours.
---@param metric table
function metrics.check_declared(metric)
  for _, call in ipairs(examples.watch(metric.example).distances) do
    local options = { metric = core.default_metric(call[1], call[2]) }
    for key, value in pairs(call[3] or {}) do options[key] = value end
    if options.metric == metric.name then
      local values = { call[1], call[2] }
      add_neighbours(values, call[1])
      return check_axioms(metric, values, options)
    end
  end
  expect.that(false, "its example does not call distance with it")
end

---Metrics may share a name; what all of them claim must hold.
---@param name string
---@return {symmetric: boolean, triangle: boolean}
local function claims_of(name)
  local claims = { symmetric = true, triangle = true }
  for _, plugin in ipairs(core.plugins()) do
    for _, metric in ipairs(plugin.metrics) do
      for axiom, holds in pairs(metric.name == name and claims or {}) do
        claims[axiom] = holds and metric[axiom]
      end
    end
  end
  return claims
end

---@type Check
metrics.between_posteriors = {
  name = "axioms",
  needs = { "observe" },
  run = function(specimen)
    local values = { specimen:after(1), specimen:after(2), specimen:after(3) }
    local name = core.default_metric(values[1], values[2])
    if not name then return expect.skip("no metric compares its models") end
    local at = specimen.x and core.slice(specimen.x, 1, 2)
    check_axioms(claims_of(name), values, { metric = name, at = at })
  end,
}

return metrics
