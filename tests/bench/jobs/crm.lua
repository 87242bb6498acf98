-- Distances between posteriors, and draws of random measures.
local normal = law.normal(0, 1)

-- 50 values on the line, seen 1 to 50 times.
local function fifty_values()
  return tally(array.linspace(-2.5, 3.5, 50), array.linspace(1, 50, 50))
end

local function between_posteriors(first, second, make_data)
  return function()
    local data = make_data()
    local a, b = first:update(data), second:update(data)
    return function() return distance(a, b) end
  end
end

local jobs = {
  {
    name = "posterior_distance",
    peer = "SciPy + POT",
    ratio = 1000,
    setup = between_posteriors(ngg{alpha = 2, sigma = 0.5, base = normal},
      dp{alpha = 2, base = normal}, fifty_values),
  },
  {
    name = "two_cox_on_line",
    seconds = 0.2,
    setup = between_posteriors(ngg{alpha = 2, sigma = 0.5, base = normal},
      py{alpha = 20, sigma = 0.2, base = law.normal(1, 2)}, fifty_values),
  },
  {
    name = "gengamma_atoms",
    per_second = true,
    rate = 5e6,
    setup = function()
      local mu = crm.gengamma{alpha = 1, sigma = 0.5, base = normal}
      return function() return #mu:draw{tolerance = 1e-6} end
    end,
  },
}

-- A power law of counts, which has many different ones.
local function power_law(n)
  local times, labels = {}, {}
  for count = 1, math.ceil(n ^ 0.25) do
    times[count], labels[count] = count, math.ceil(n ^ 0.5 / count ^ 1.5)
  end
  local rest = n - tally.spectrum(times, labels).n
  table.insert(times, rest)
  table.insert(labels, 1)
  return tally.spectrum(times, labels)
end

for _, digits in ipairs{2, 6, 12} do
  table.insert(jobs, {
    name = ("ngg_dp_labels_1e%d"):format(digits),
    seconds = 1e-3,
    setup = between_posteriors(ngg{alpha = 5, sigma = 0.5}, dp{alpha = 50},
      function() return power_law(10 ^ digits) end),
  })
end

return jobs
