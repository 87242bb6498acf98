-- Draws, densities, CDFs and quantiles of each law, a million at a time.
local COUNT = 1000000
local jobs = {}

local function add(name, setup)
  table.insert(jobs, { name = "law_" .. name, setup = setup, peer = "SciPy", ratio = 2 })
end

-- Evenly spread over (0, 1) but in no order, and the same numbers as the peer's.
local function probabilities(count)
  local p = {}
  for i = 1, count do
    p[i] = i * 0.6180339887498949 % 1
  end
  return array(p)
end

local function add_verbs(name, make)
  for _, verb in ipairs { "sample", "pdf", "cdf", "quantile" } do
    add(name .. "_" .. verb, function()
      local subject, p = make(), probabilities(COUNT)
      if verb == "sample" then return function() return #subject:sample(COUNT) end end
      local at = verb == "quantile" and p or subject:quantile(p)
      return function() return subject[verb](subject, at)[COUNT] end
    end)
  end
end

for _, case in ipairs {
  { "normal", 1, 2 },
  { "gamma", 2.5, 2 },
  { "beta", 2.5, 7 },
  { "student", 4.5 },
  { "poisson", 40 },
} do
  local function make() return law[case[1]](table.unpack(case, 2)) end
  add_verbs(case[1], make)
end

local function many_components(make_one)
  local laws = {}
  for i, u in ipairs(probabilities(2000)) do
    laws[i] = make_one(10 * u, 0.5 + i / 2000)
  end
  return law.mixture(laws)
end

local function student(location, scale) return law.student(6, location, scale) end

for _, case in ipairs { { "normal", law.normal }, { "student", student } } do
  for _, verb in ipairs { "pdf", "cdf" } do
    add(case[1] .. "_mixture_" .. verb, function()
      local subject, at = many_components(case[2]), array.linspace(-3, 13, 500)
      return function() return subject[verb](subject, at)[250] end
    end)
  end
end

local function correlated(dimension)
  local mean, covariance = {}, {}
  for i = 1, dimension do
    mean[i], covariance[i] = 0, {}
    for j = 1, dimension do
      covariance[i][j] = 0.7 ^ math.abs(i - j)
    end
  end
  return law.mvnormal(mean, covariance)
end

for _, dimension in ipairs { 3, 100 } do
  local count = COUNT // dimension
  add(("mvnormal_%d_sample"):format(dimension), function()
    local subject = correlated(dimension)
    return function() return subject:sample(count).rows end
  end)
  add(("mvnormal_%d_pdf"):format(dimension), function()
    local subject = correlated(dimension)
    local at = subject:sample(count)
    return function() return #subject:log_pdf(at) end
  end)
end

return jobs
