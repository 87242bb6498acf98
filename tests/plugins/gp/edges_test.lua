-- Degenerate data, bad input and large sizes.
local check = require "check"

local KERNELS = { kernel.rbf {}, kernel.matern { nu = 2.5 } }

check.test("repeated inputs average", function()
  for _, k in ipairs(KERNELS) do
    local f = gp { kernel = k, noise_sd = 1 }:update({ 0, 0 }, { 1, 3 }):latent(0)
    check.close(f:mean(), 4 / 3, 1e-14)
    check.close(f:sd() ^ 2, 1 / 3, 1e-14)
  end
end)

check.test("one point, and none", function()
  for _, k in ipairs(KERNELS) do
    local prior = gp { kernel = k, noise_sd = 1 }
    check.close(prior:update(5, 2):latent(5):mean(), 1, 1e-14)
    check.equal(prior:update({}, {}):log_evidence(), 0)
    check.close(prior:predict(0):sd(), math.sqrt(2), 1e-14)
  end
end)

check.test("without noise the data are interpolated, and need no jitter if far apart", function()
  for _, k in ipairs(KERNELS) do
    local m = gp { kernel = k }:update({ 0, 1, 2.5 }, { 1, -1, 2 })
    check.equal(m.jitter, 0)
    check.within(m:latent(1):mean(), -1, 1e-12)
    check.within(m:latent({ 0, 1, 2.5 }):sd():max(), 0, 1e-7)
  end
end)

check.test("conflicting repeats without noise name their rows and change nothing", function()
  for _, k in ipairs(KERNELS) do
    local m = gp { kernel = k }:update({ 3, 0, 1 }, { 0, 1, 2 })
    local before = m:update({}, {})
    check.fails("rows 2 and 5", m.observe, m, { 7, -0.0 }, { 0, 3 })
    assert(m == before)
    check.within(m:observe({ 7, 0 }, { 4, 1 }):latent(7):mean(), 4, 1e-8)
    check.within(m:observe(0, 3, { noise_sd = 1 }):latent(0):mean(), 1, 1e-8)
  end
end)

check.test("close points without noise get a jitter, which is reported", function()
  local x = array.linspace(0, 3, 400)
  local y = x:map(math.sin)
  for _, k in ipairs(KERNELS) do
    local batch, stream = gp { kernel = 4 * k }:update(x, y), gp { kernel = 4 * k }
    for i = 1, #x do stream:observe(x[i], y[i]) end
    for _, m in ipairs { batch, stream } do
      check.close(m.jitter, 4e-10, 1e-12)
      check.contains(m, "jitter 4e-10")
      check.within(m:latent(1.2345):mean(), math.sin(1.2345), 1e-6)
      local sd = m:latent(array.linspace(0, 3, 1000)):sd()
      assert(sd:min() >= 0 and sd:max() < 1e-4)
    end
    check.close(stream:log_evidence(), batch:log_evidence(), 1e-6)
  end
end)

check.test("a callback that fails leaves the model as it was", function()
  local function fussy(x)
    return x < 100 and 0 or error("too far")
  end
  local custom = kernel.custom {
    covariance = function(a, b) return math.exp(-math.abs(a - b)) + fussy(a) end,
  }
  local x = array.linspace(0, 100, 3000)
  for _, prior in ipairs { gp { kernel = custom, noise_sd = 0.1 },
    gp { kernel = KERNELS[2], mean = fussy },
    gp { kernel = custom, noise_sd = 0.1, inducing = array.linspace(0, 9, 3) } } do
    local m = prior:update({ 1, 2 }, { 1, 0 })
    check.fails("too far", m.observe, m, x, x)
    local fresh = prior:update({ 1, 2 }, { 1, 0 })
    check.equal(m:observe(3, 1):log_evidence(), fresh:observe(3, 1):log_evidence())
  end
end)

check.test("a law keeps the posterior that it came from", function()
  for _, k in ipairs(KERNELS) do
    local m = gp { kernel = k, noise_sd = 1 }:update(0, 1)
    local f = m:latent { 0, 1 }
    m:observe(0, 3)
    check.close(f:sd()[1] ^ 2, 1 / 2, 1e-14)
  end
end)

check.test("data of the wrong shape are refused", function()
  local m = gp { kernel = KERNELS[1], noise_sd = 1 }:update({ { 0, 1 } }, 1)
  check.fails("earlier inputs had 2", m.update, m, { 1, 2 }, { 1, 2 })
  check.fails("points are rows", m.predict, m, { 1, 2 })
  check.fails("2 columns", m.update, m, { { 1, 2 } }, { { 1, 2 } })
  check.fails("noise_sd has 2", m.update, m, { { 1, 2 } }, 1, { noise_sd = { 1, 2 } })
  check.fails("y", m.update, m, { { 1, 2 } }, 0 / 0)
  local sparse = gp { kernel = KERNELS[1], inducing = { 0, 1 } }
  check.fails("noise_sd above 0", sparse.update, sparse, 0, 1)
  check.fails("inducing points have 1", sparse.update, sparse, { { 0, 1 } }, 1)
end)

check.test("a size that cannot fit is refused, with the alternatives", function()
  local x, prior = array.linspace(0, 1, 2e6), gp { kernel = KERNELS[1], noise_sd = 1 }
  check.fails("inducing points", prior.update, prior, x, x)
  check.fails("Matérn", prior.fit, prior, x, x)
end)

check.test("many test points need no square matrix", function()
  local at = array.linspace(0, 1, 3e5)
  for _, k in ipairs(KERNELS) do
    local m = gp { kernel = k, noise_sd = 1 }:update(0, 1)
    check.close(m:latent(at):sd()[1] ^ 2, 1 / 2, 1e-14)
    if m.method == "kalman" then check.equal(#m:draw(at), #at) end
  end
end)
