local check = require "check"

local function rates_from(job)
  local folder = check.scratch(job:match("%S+"))
  local output, code = check.shell(("%s --run %s --out %s"):format(check.program, job, folder))
  check.equal(code, 0, output)
  return csv.read(folder .. "/rates.csv"), folder
end

check.test("the five figures have the slopes of Theorems 15, 18 and 19", function()
  local rates, folder = rates_from "merging-paper"
  check.equal(#rates, 22)
  for _, row in ipairs(rates:rows()) do
    if row.figure == "5, line" then -- a sum of terms in k^(1/2) / n and k / n, with k = n^0.9
      assert(row.fitted > 0.9 / 2 - 1 and row.fitted < 0.9 - 1, row.curve)
    else
      check.within(row.fitted, row.theory, 0.03, row.curve)
    end
  end
  for number = 1, 5 do
    check.contains(check.read(("%s/figure-%d.svg"):format(folder, number)), "Figure")
  end
end)

check.test("the example study finds the theory's rates", function()
  local rates = rates_from "merging-rates --size 100000 --replicates 2"
  check.equal(#rates, 12)
  for _, row in ipairs(rates:rows()) do check.within(row.rate, row.theory, 0.08, row.source) end
end)
