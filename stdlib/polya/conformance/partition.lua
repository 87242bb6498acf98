-- Checks of a partition rule's slots against each other, on small partitions.
local core = require "polya.core"
local expect = require "polya.conformance.expect"

-- The block sizes of the others, whom one more member joins.
local URNS = { { 1 }, { 2 }, { 1, 1 }, { 3, 1 }, { 2, 2 }, { 5, 2, 1, 1 } }
local DRAWS = 200

---What the rule says once one more member sits in block `seat`, which may be a new one.
---@param model any
---@param sizes integer[]
---@param seat integer
---@param weighed? integer the block whose weight is wanted, beside that of a new one
---@return table
local function facts_after(model, sizes, seat, weighed)
  local grown = table.move(sizes, 1, #sizes, 1, {})
  grown[seat] = (grown[seat] or 0) + 1
  local partition = core.tally.counts(grown)
  return core.rule_facts(model, partition, #sizes, sizes[weighed or 1], weighed and DRAWS)
end

---@param model any
---@param sizes integer[]
---@return number
local function log_probability(model, sizes)
  if #sizes == 1 and sizes[1] == 1 then return 0 end
  return core.rule_facts(model, core.tally.counts(sizes), 1, 1).log_probability
end

---The chance that a member who sits at `from` moves, given the choice of `block` or a new one.
---@param model any
---@param sizes integer[]
---@param block integer
---@param from integer
---@return number chance, number standard_error
local function chance_of_moving(model, sizes, block, from)
  local facts = facts_after(model, sizes, from, block)
  local chances = (from == block and facts.open or facts.join) / (facts.open + facts.join)
  if #chances == 1 then return chances[1], 0 end
  return expect.estimate(chances)
end

---Detailed balance, which is what a sampler that reseats members relies on.
---@param model any
---@param sizes integer[]
---@param block integer
local function check_balance(model, sizes, block)
  local before, flows, variance = log_probability(model, sizes), {}, 0
  for i, from in ipairs({ block, #sizes + 1 }) do
    local share = math.exp(facts_after(model, sizes, from).log_probability - before)
    local chance, noise = 0, 0
    if share ~= 0 then chance, noise = chance_of_moving(model, sizes, block, from) end
    flows[i], variance = share * chance, variance + (share * noise) ^ 2
  end
  local what = "join and open do not match log_probability for the sizes {%s}; the flows between "
    .. "block %d and a new one"
  what = what:format(table.concat(sizes, ", "), block)
  expect.agree(what, flows[1], flows[2], math.sqrt(variance))
end

---@param model any
---@return integer[][]
local function possible_urns(model)
  local urns = {}
  for _, sizes in ipairs(URNS) do
    if log_probability(model, sizes) ~= -math.huge then table.insert(urns, sizes) end
  end
  return urns
end

---@param specimen Specimen
local function weights(specimen)
  local model = specimen.prior
  for _, sizes in ipairs(possible_urns(model)) do
    local before, total = log_probability(model, sizes), 0
    for seat = 1, #sizes + 1 do
      total = total + math.exp(facts_after(model, sizes, seat).log_probability - before)
    end
    local what = "by log_probability, the chances of every seat after the sizes {%s}"
    expect.agree(what:format(table.concat(sizes, ", ")), total, 1)
    for block = 1, math.min(2, #sizes) do check_balance(model, sizes, block) end
  end
end

---Without its factor of size - sigma, the probability may not depend on which block is joined.
---@param specimen Specimen
local function discount(specimen)
  local model = specimen.prior
  local sigma = facts_after(model, { 1 }, 1).discount
  if not sigma then expect.skip("it claims none") end
  expect.that(sigma < 1, "the discount is %g, but must be below 1", sigma)
  for _, sizes in ipairs(possible_urns(model)) do
    local function log_weight(block)
      return facts_after(model, sizes, block).log_probability - math.log(sizes[block] - sigma)
    end
    local what = ("with the discount %g, log V for {%s}"):format(sigma, table.concat(sizes, ", "))
    expect.agree(what .. ", by way of two blocks", log_weight(1), log_weight(#sizes))
    local opened = facts_after(model, sizes, #sizes + 1)
    if opened.mean_open then
      local ratio = math.exp(opened.log_probability - log_weight(1))
      expect.agree("mean_open, and the ratio of probabilities", opened.mean_open, ratio)
    end
  end
end

---@param specimen Specimen
local function forecasts(specimen)
  local facts, sizes = facts_after(specimen.prior, { 1 }, 1), { 1, 7, 60 }
  if not facts.closed then expect.skip("it has no closed forms") end
  for _, model in ipairs({ specimen.prior, specimen:after() }) do
    local derived = core.forecast(model, sizes)
    for i, more in ipairs(sizes) do
      local noise = derived[i].method == "simulated" and 1 / math.sqrt(4000) or 0
      expect.agree(("expected_new(%d), in closed form and derived"):format(more),
        model:expected_new(more), derived.numbers:get(i, 1), noise * derived[i]:sd())
      expect.agree(("discovery(%d), in closed form and derived"):format(more),
        model:discovery(more), derived.numbers:get(i, 2), noise / 2)
    end
  end
end

return {
  { name = "weights", needs = { "partition" }, run = weights },
  { name = "discount", needs = { "partition" }, run = discount },
  { name = "forecasts", needs = { "partition" }, run = forecasts },
}
