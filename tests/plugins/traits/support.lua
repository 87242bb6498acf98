-- Independent routes for the tests of trait models.
local check = require "check"

local support = {}

-- Every multiset of at most `most` traits from the list of lists of indices.
function support.allocations(possible, n, most)
  local found, chosen = {}, {}
  local function extend(from)
    table.insert(found, traits.allocation(chosen, n))
    for j = from, #chosen < most and #possible or 0 do
      table.insert(chosen, possible[j])
      extend(j)
      table.remove(chosen)
    end
  end
  extend(1)
  return found
end

-- Every trait of n indices whose multiplicities are at most `most`.
function support.possible_traits(n, most)
  local all = {}
  for code = 1, math.tointeger((most + 1) ^ n) - 1 do
    local trait, rest = {}, code
    for index = 1, n do
      for _ = 1, rest % (most + 1) do table.insert(trait, index) end
      rest = rest // (most + 1)
    end
    table.insert(all, trait)
  end
  return all
end

function support.probability(model, data)
  return math.exp(model:update(data):log_evidence())
end

-- Each common outcome of `draw` must be as frequent as `probability` says, within 4.5 sds.
function support.check_frequencies(draw, probability, draws, what)
  local counts, examples, tested = {}, {}, 0
  for _ = 1, draws do
    local sample = draw()
    local key = tostring(sample)
    counts[key], examples[key] = (counts[key] or 0) + 1, sample
  end
  for key, count in pairs(counts) do
    if count >= 20 and key:find("^{") then
      local expected = draws * probability(examples[key])
      check.within(count, expected, 4.5 * math.sqrt(expected), ("%s: %s"):format(what, key))
      tested = tested + 1
    end
  end
  assert(tested >= 3, what .. ": too few outcomes were common")
end

-- The model's samples, as a prior and after `seen`, must follow its evidence.
function support.check_sampler(model, n, seen, draws)
  seed(1)
  support.check_frequencies(function() return model:sample(n) end,
    function(sample) return support.probability(model, sample) end, draws, tostring(model))
  local posterior = model:update(seen)
  support.check_frequencies(function() return seen:join(posterior:sample(1)) end,
    function(whole) return support.probability(model, whole) / support.probability(model, seen) end,
    draws, tostring(posterior))
end

function support.round_trip(value)
  local path = check.scratch("traits.polya")
  save(value, path)
  return restore(path)
end

return support
