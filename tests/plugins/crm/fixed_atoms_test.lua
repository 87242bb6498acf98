-- "ad" and draws for intensities with fixed atoms, which the trait models have.
local check = require "check"

-- Two indices; the traits have totals 3 and 1.
local counts = traits.allocation({{1, 1, 2}, {2}}, 2)
local features = traits.allocation({{1, 2}, {2}}, 2)

check.test("gamma jumps join the intensity, so Remark 2 applies", function()
  local a = traits.poisson{rates = crm.gengamma{alpha = 2, sigma = 0.5, rate = 2}}:update(counts)
  local b = traits.poisson{rates = crm.gamma{alpha = 1, rate = 3}}:update(counts)
  -- The shapes are 4, 2.5 and 0.5 at rate 4, against 1, 3 and 1 at rate 5.
  local second = crm.gamma{alpha = 5, rate = 5}
  local jumps = 4 / 7 * distance(crm.gengamma{alpha = 3.5, sigma = 0.5, rate = 4}, second)
    + 3 / 7 * distance(crm.gamma{alpha = 7, rate = 4}, second)
  local got = distance.detail(a, b)
  check.equal(got.kind, "exact")
  check.close(got.jumps, jumps, 1e-8)
  check.close(got.atoms, (7 / 4 + 1) / 2 * (4 / 7 - 1 / 5), 1e-12)
  check.close(got.lower, 1 - 1 / 5 + 2.5 / 4 - 3 / 5, 1e-12)
end)

check.test("beta jumps add their W1 to a bound", function()
  local a = traits.ibp{mass = 2, concentration = 1}:update(features)
  local b = traits.ibp{mass = 1, concentration = 4}:update(features)
  local want = distance(crm.beta{mass = 2 / 3, concentration = 3},
    crm.beta{mass = 4 / 6, concentration = 6})
  for held = 1, 2 do
    want = want + distance(law.beta(held, 3 - held), law.beta(held, 6 - held), {metric = "w1"})
  end
  local got = distance.detail(a, b)
  check.equal(got.kind, "upper bound")
  check.close(got.value, want, 1e-7)
end)

check.test("a fixed jump that is neither gamma nor beta is drawn from its own density", function()
  local rates = crm.gamma{alpha = 1}
  local posterior = traits.poisson{rates = rates, presence = true}:update(features)
  local jumps = {}
  for i = 1, 2000 do jumps[i] = posterior:draw{tolerance = 0.1}:weights()[1] end
  -- In proportion to (1 - e^-s)^2 e^-s / s.
  local want = (1 - 2 / 2 + 1 / 3) / math.log(4 / 3)
  check.within(array(jumps):mean(), want, 4 * array(jumps):sd() / math.sqrt(#jumps))
end)
