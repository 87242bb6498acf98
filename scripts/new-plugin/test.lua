-- Values worked out by hand. The conformance suite only holds the plugin against itself.
local polya = require "polya" --[[@as table<string, any>]]

---@param what string
---@param got number
---@param want number
local function expect(what, got, want)
  assert(math.abs(got - want) < 1e-12, ("%s is %.15g, but should be %.15g"):format(what, got, want))
end

local seen = polya.my_prior({ alpha = 2 }):update({ "oak", "ash", "oak" })
expect("the probability of the partition", math.exp(seen:log_evidence()), (2 / 3) * (1 / 4))
expect("the chance of a new label", seen:discovery(), 2 / 5)
print("my_prior_test.lua passed")
