-- Checks of how a family takes parameters and data, and keeps what it has learnt.
local core = require "polya.core"
local expect = require "polya.conformance.expect"
local specimens = require "polya.conformance.specimens"

local range = specimens.range

---@param specimen Specimen
---@param what string
---@param a any
---@param b any
local function expect_alike(specimen, what, a, b)
  local noise = expect.evidence_noise(a, b)
  expect.agree("the log evidence " .. what, a:log_evidence(), b:log_evidence(), noise)
  if noise > 0 or not specimen.family.slots.predict then return end
  local of_a, of_b = specimen:log_density(a, 1), specimen:log_density(b, 1)
  if of_a and of_b then expect.agree("the log predictive " .. what, of_a, of_b, 0, 1e-6) end
end

---All that can be seen of a model, which must not change behind its holder's back.
---@param specimen Specimen
---@param model any
---@return string
local function appearance(specimen, model)
  local state = specimen.family.slots.write and core.encode(model).bytes or ""
  return ("%s %a "):format(model, model:log_evidence()) .. state
end

---@param param table
---@return number[]
local function trial_values(param)
  local values = { -2.5, -0.5, 0, 0.25, 1, 2.5 }
  for _, side in ipairs(param.range and { "low", "high" } or {}) do
    if math.abs(param.range[side]) <= 100 then table.insert(values, param.range[side]) end
  end
  return values
end

---A failure to compute is a refusal too, since it names its cause.
---@param specimen Specimen
---@param name string
---@param value number
local function try_value(specimen, name, value)
  local accepted, posterior, evidence = pcall(function()
    local prior = core.with(specimen.prior, { [name] = value })
    local model = specimen:after(math.min(6, specimen.n), prior)
    return model, model:log_evidence()
  end)
  if not accepted then return end
  local is_chance = core.standing(posterior).footing:find("^the probability")
  local most = is_chance and 1e-8 + 6 * posterior:evidence_error() or math.huge
  expect.that(evidence < most, "%s = %g is accepted, and gives a log evidence of %g",
    name, value, evidence)
end

---@param specimen Specimen
local function parameters(specimen)
  for _, param in ipairs(specimen.family.params) do
    if param.accepts.number then
      local takes_nan = pcall(core.with, specimen.prior, { [param.name] = 0 / 0 })
      expect.that(not takes_nan, "%s = NaN is accepted", param.name)
      for _, value in ipairs(trial_values(param)) do try_value(specimen, param.name, value) end
    end
  end
end

---@param specimen Specimen
local function batches(specimen)
  local whole, half = specimen:after(), specimen.n // 2
  local evidence = whole:log_evidence()
  expect.that(math.abs(evidence) < math.huge, "the log evidence of its own data is %g", evidence)
  local stream = specimen.prior:prior()
  for i = 1, specimen.n do stream:observe(specimen:batch({ i })) end
  expect_alike(specimen, "at once and one by one", whole, stream)
  local halves = specimen:after(half):update(specimen:batch(range(half + 1, specimen.n)))
  expect_alike(specimen, "at once and in halves", whole, halves)
end

---@param specimen Specimen
local function order(specimen)
  local whole, indices = specimen:after(), range(specimen.n, 1)
  local backwards = specimen.prior:update(specimen:batch(indices))
  expect_alike(specimen, "forwards and backwards", whole, backwards)
  for i = #indices, 2, -1 do
    local j = math.random(i)
    indices[i], indices[j] = indices[j], indices[i]
  end
  local shuffled = specimen.prior:update(specimen:batch(indices))
  expect_alike(specimen, "in order and shuffled", whole, shuffled)
end

---@param specimen Specimen
local function copies(specimen)
  local model = specimen:after(specimen.n // 2)
  local before = appearance(specimen, model)
  model:update(specimen:batch(range(specimen.n // 2 + 1, specimen.n)))
  expect.that(appearance(specimen, model) == before, "update changed the model that it copied")
end

---@param model any
---@return any
local function written_and_read(model)
  local encoded = core.encode(model)
  local copy = core.decode(encoded.bytes, encoded.functions)
  expect.that(copy == model, "%s was written, but %s was read", model, copy)
  return copy
end

---@param specimen Specimen
local function saving(specimen)
  local slots = specimen.family.slots
  if slots.observe and not slots.write then expect.skip("it has no write") end
  written_and_read(specimen.prior)
  if not slots.observe then return end
  local model, rest = specimen:after(specimen.n // 2), range(specimen.n // 2 + 1, specimen.n)
  local copy = written_and_read(model)
  expect.agree("the log evidence as written and as read", model:log_evidence(), copy:log_evidence())
  expect_alike(specimen, "with and without saving half-way", model:update(specimen:batch(rest)),
    copy:update(specimen:batch(rest)))
end

---@param specimen Specimen
---@param indices integer[]
---@param polls integer
---@return {polls: integer, stopped: boolean}
local function observe_until(specimen, indices, polls)
  local model, first, second = specimen:after(2), specimen:batch(indices)
  local before, rest = appearance(specimen, model), range(3, specimen.n)
  local outcome = core.interrupt_after(polls, function() model:observe(first, second) end)
  if outcome.stopped then
    expect.that(appearance(specimen, model) == before, "observe changed the model, though it was "
      .. "stopped after poll %d", polls)
    model:observe(specimen:batch(rest))
    expect_alike(specimen, "with and without a stop", model, specimen:after())
  end
  return outcome
end

---The batch grows until it has polls to stop at. The first poll is the host's, before `observe`.
---@param specimen Specimen
local function interruption(specimen)
  for _, size in ipairs({ specimen.n - 2, 600, 70000 }) do
    local indices, stopped = {}, false
    for i = 1, size do indices[i] = 3 + (i - 1) % (specimen.n - 2) end
    local started = os.clock()
    local polls = observe_until(specimen, indices, 0).polls
    local is_costly = os.clock() - started > 0.02
    for at = polls - 1, 1, -math.max(1, polls // 6) do
      stopped = observe_until(specimen, indices, at).stopped or stopped
    end
    if stopped then return end
    if is_costly then break end
  end
  expect.skip("observe did not poll")
end

---@param specimen Specimen
local function carry(specimen)
  local prior = specimens.moved(specimen.prior, 0.8) or specimen.prior
  local carried = core.carried(prior, specimen:after())
  expect_alike(specimen, "carried and replayed", carried, specimen:after(nil, prior))
end

---@param specimen Specimen
local function gradient(specimen)
  expect.gradient(specimen.prior, core.gradient(specimen:after()), function(prior)
    return specimen:after(nil, prior):log_evidence()
  end)
end

return {
  { name = "parameters", needs = { "observe" }, run = parameters },
  { name = "batches", needs = { "observe" }, run = batches },
  { name = "order", needs = { "observe" }, run = order },
  { name = "copies", needs = { "observe" }, run = copies },
  { name = "saving", needs = {}, run = saving },
  { name = "interruption", needs = { "observe" }, run = interruption },
  { name = "carry", needs = { "observe", "carry" }, run = carry },
  { name = "gradient", needs = { "observe", "gradient" }, run = gradient },
}
