-- The Monte Carlo error of the distance between predictive laws, against its spread over seeds.
local check = require "check"

check.test("the error of particles is their distance from a far larger run", function()
  local x = array.linspace(0, 2, 10)
  local y = { 1, 1.2, -1, -0.8, 0.9, -1.1, 0.2, 1.4, -0.5, 0.7 }
  local function fitted(particles)
    return ddp { alpha = 1, base = law.normal(0, 1), atoms = kernel.matern {}, noise_sd = 0.3,
      particles = particles }:update(x, y)
  end
  seed(0)
  local precise, actual, claimed = fitted(1024), 0, 0
  for trial = 1, 16 do
    seed(trial)
    local found = distance.detail(precise, fitted(32), { at = { 0.6 } })
    actual, claimed = actual + found.value ^ 2, claimed + found.error ^ 2
  end
  local ratio = math.sqrt(claimed / actual)
  assert(ratio > 0.7 and ratio < 2, "the error is " .. ratio .. " times the actual one")
end)
