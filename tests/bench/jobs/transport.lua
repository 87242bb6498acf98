-- Distances between samples from N(0, 1) and from N(0.5, 4), on the line and in R^d.
local function sample(mean, sd, count, dimension)
  if not dimension then return law.normal(mean, sd):sample(count) end
  local rows = {}
  for i = 1, count do rows[i] = law.normal(mean, sd):sample(dimension) end
  return matrix(rows)
end

local function between_samples(metric, count, dimension)
  return function()
    local x, y = sample(0, 1, count, dimension), sample(0.5, 2, count, dimension)
    return function() return distance(x, y, { metric = metric }) end
  end
end

local function between_lists()
  local a, b, weights = {}, {}, law.exponential(200)
  for i = 1, 200 do
    a[i] = measure(sample(0, 1, 200), weights:sample(200))
    b[i] = measure(sample(0.5, 2, 200), weights:sample(200))
  end
  return function() return distance(a, b) end
end

return {
  { name = "bl_4000", setup = between_samples("bl", 4000), peer = "POT", ratio = 2000 },
  { name = "w1_million", setup = between_samples("w1", 1000000), peer = "POT", ratio = 2 },
  { name = "bl_million", setup = between_samples("bl", 1000000), peer = "POT's W1",
    peer_job = "w1_million", ratio = 0.5 },
  { name = "transport_2d", setup = between_samples("w1", 2000, 2), peer = "POT", ratio = 3 },
  { name = "transport_10d", setup = between_samples("w1", 2000, 10), peer = "POT", ratio = 3 },
  { name = "wbl_200", setup = between_lists, seconds = 1 },
}
