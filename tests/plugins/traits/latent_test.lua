-- The linear-Gaussian feature model.
local check = require "check"
local support = require "plugins.traits.support"

local function planted(n, k, d, noise_sd)
  local z, x, noise = {}, {}, law.normal(0, noise_sd)
  for i = 1, n do
    z[i], x[i] = {}, noise:sample(d)
    for f = 1, k do z[i][f] = math.random(0, 1) end
    for j = 1, d do x[i][j] = x[i][j] + z[i][(j - 1) * k // d + 1] end
  end
  return traits.from_matrix(z), matrix(x)
end

check.test("planted features and the noise are recovered", function()
  seed(1)
  local truth, x = planted(100, 4, 36, 0.3)
  local found = traits.latent_features(x, { iterations = 50, burn = 100 })
  check.equal(distance(found:allocation(), truth), 0)
  check.close(found.mean[2], 0.3, 0.05)
  check.within(found:features():row(1):sum(), 9, 1.5)
  check.equal(#found:trace(), 200)
  check.equal(support.round_trip(found):allocation(), truth)
end)

check.test("on two rows the chain has the exact posterior of the number of features", function()
  local prior, x = traits.ibp { mass = 1, concentration = 2, sigma = 0.3 },
    { { 1.5, -2 }, { 1.2, 0.3 } }
  local total, mean = 0, 0
  for _, z in ipairs(support.allocations(support.possible_traits(2, 1), 2, 12)) do
    local first, second = z[1].k, z[2].k
    local shared = first + second - z.k
    local column = law.mvnormal({ 0, 0 }, { { first + 0.25, shared }, { shared, second + 0.25 } })
    local weight = support.probability(prior, z) * column:pdf(matrix(x):transposed())[1]
      * column:pdf(matrix(x):transposed())[2]
    total, mean = total + weight, mean + weight * z.k
  end
  seed(2)
  local found = traits.latent_features(x,
    { prior = prior, noise_sd = 0.5, feature_sd = 1, iterations = 5000 })
  check.within(found.mean[1], mean / total, 0.04)
end)

check.test("bad input", function()
  check.fails("other than 0", traits.latent_features, { { 0, 0 } })
  check.fails("traits.ibp", traits.latent_features, { { 1 } }, { prior = dp { alpha = 1 } })
  check.fails("noise_sd is", traits.latent_features, { { 1 } }, { noise_sd = 1e-9 })
  check.fails("128 features", traits.latent_features, { { 1 }, { 2 } },
    { prior = traits.ibp { mass = 1e4 } })
end)
