-- The job compare-mixtures.
local check = require "check"

local function run(path, options)
  return check.shell(("%s --run compare-mixtures %s %s"):format(check.program, check.quote(path),
    options))
end

check.test("it ranks calibrated priors, and writes each observation's cluster", function()
  local out = check.scratch("galaxies")
  local output, code = run(polya.data("galaxies.csv"), "--particles 128 --out " .. check.quote(out))
  check.equal(code, 0, output)
  check.contains(output, "For prediction the prior does not matter")
  for _, row in ipairs(csv.read(out .. "/fits.csv"):rows()) do
    local prior = row.model == "NGG" and ngg { alpha = row.alpha, sigma = row.sigma }
      or py { alpha = row.alpha, sigma = row.sigma }
    check.close(prior:expected_new(82), 5, 1e-6, row.model)
    check.within(row.log_evidence, -787.6, 1)
  end
  local labels = csv.read(out .. "/partitions.csv").DP
  check.equal(#labels, 82)
  assert(labels[1] == labels[7] and labels[7] ~= labels[40])
end)

check.test("it takes several columns, and says what is wrong with others", function()
  local path =
    check.scratch("points.csv", "a,b,name\n1,2,x\n1.2,2.1,y\n8,9,z\n8.1,9.4,w\n1.1,1.7,v\n")
  check.contains(run(path, "--column a,b --particles 64"), "Read 5 observations of a, b")
  check.contains(run(path, ""), "choose with --column")
  check.contains(run(path, "--column a,a"), "names a twice")
  check.contains(run(path, "--column a --clusters 9"), "must be below the 5 observations")
end)
