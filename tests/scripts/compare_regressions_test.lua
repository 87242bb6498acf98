-- The job compare-regressions.
local check = require "check"

local function run(path, options)
  return check.shell(("%s --run compare-regressions %s %s")
    :format(check.program, check.quote(path), options))
end

check.test("on the motorcycle data only the DDP's band follows the spread", function()
  local out = check.scratch("mcycle")
  local output, code = run(polya.data("mcycle.csv"),
    "--x times --y accel --particles 128 --out " .. check.quote(out))
  check.equal(code, 0, output)
  local fits, bands = csv.read(out .. "/fits.csv"), csv.read(out .. "/bands.csv")
  check.equal(fits.model[#fits], "GP linear")
  check.equal(fits:where(function(row) return row.model == "DDP" end).parameters[1], 6)
  local function width(model, x)
    local row = bands:where(function(each) return each.model == model and each.x >= x end)[1]
    return row.high - row.low
  end
  assert(width("DDP", 35) > 1.6 * width("DDP", 8))
  assert(width("GP RBF", 35) < 1.1 * width("GP RBF", 8))
end)

check.test("it takes dates and several inputs, and says what is wrong with others", function()
  local path = check.scratch("days.csv", "day,dose,y,same\n2024-01-01,1,2,0\n2024-02-01,3,2.5,0\n"
    .. "2024-03-01,2,4,0\n2024-04-01,5,3,0\n2024-05-01,4,6,0\n2024-06-01,1,5,0\n")
  local output, code = run(path, "--x day,dose --y y --subset 5 --particles 16")
  check.equal(code, 0, output)
  check.contains(output, "Read 6 observations of y against day (years), dose")
  check.contains(output, "Only 5 of the 6 rows")
  check.contains(run(path, "--x y --y y"), "name y twice")
  check.contains(run(path, "--x same --y y"), "same is the same in every row")
  check.contains(run(path, "--x dose --y same"), "same is 0 in every row")
end)
