-- Everything that uses the pool gives on three threads what it gives on one. CI also runs this
-- file under ThreadSanitizer.
local check = require "check"
local core = require "polya.core"

local function normals(n) return law.normal(0, 1):sample(n) end
local function cloud(n) return law.mvnormal({ 0, 0 }, { { 1, 0 }, { 0, 4 } }):sample(n) end

local function two_groups(n)
  return law.mixture({ law.normal(-3, 1), law.normal(3, 1) }, { 1, 1 }):sample(n)
end

local function mixed(x)
  return mixture { prior = dp { alpha = 1 }, component = mixture.normal { like = x } }
end

local JOBS = {
  arrays = function()
    local x = normals(4e5)
    return (x:sorted() * x):exp():sum() + x:quantile(0.3) + x:sd() + x:order()[7]
  end,
  laws = function() return law.gamma(2, 1):quantile(law.beta(2, 3):sample(2e5)):sum() end,
  csv = function()
    local path = check.scratch "large.csv"
    frame { { "x", normals(6e4) }, { "y", normals(6e4) } }:write(path)
    return csv.read(path).y:sum()
  end,
  line = function() return distance(normals(2e5), normals(2e5) * 2) end,
  plane = function() return distance(cloud(500), cloud(500), { metric = "w2" }) end,
  lists = function()
    local a, b = {}, {}
    for i = 1, 30 do a[i], b[i] = law.empirical(normals(50)), law.empirical(normals(50)) end
    return distance(a, b)
  end,
  posteriors = function()
    local base = law.normal(0, 1)
    local data = py { alpha = 5, sigma = 0.5, base = base }:sample(500)
    local a = ngg { alpha = 2, sigma = 0.5, base = base }:update(data)
    return distance(a, dp { alpha = 2, base = base }:update(data))
      + distance(a, py { alpha = 2, sigma = 0.2, base = base }:update(data))
  end,
  species = function()
    return ngg { alpha = 2, sigma = 0.5 }:update { 1, 1, 2 }:expected_new(1e5)
  end,
  kernels = function() return kernel.rbf {}:gram(cloud(600)):column(5):sum() end,
  traits = function()
    local found = traits.latent_features(cloud(40), { noise_sd = 0.5 })
    return distance(found:allocation(), traits.ibp { mass = 2 }:sample(40))
  end,
  particles = function()
    local x = two_groups(30)
    return mixed(x):update(x):log_evidence()
  end,
  chains = function()
    local x = two_groups(100)
    local chain = mixed(x):mcmc(x, { iterations = 100 })
    return chain:clusters():mean() + chain:partition()[100] + chain:log_cpo():sum()
  end,
  ddp = function()
    local prior = ddp { alpha = 1, base = law.normal(0, 3), atoms = kernel.rbf {}, noise_sd = 0.5 }
    local m = prior:update(normals(20), two_groups(20))
    return m:log_evidence() + m:predict(0):pdf(3)
  end,
}

for name, job in pairs(JOBS) do
  check.test(name, function()
    local threads, results = core.threads(), {}
    local _ <close> = setmetatable({}, { __close = function() core.threads(threads) end })
    for _, count in ipairs { 1, 3 } do
      core.threads(count)
      seed(1)
      results[count] = job()
    end
    check.close(results[3], results[1], 1e-12)
  end)
end
