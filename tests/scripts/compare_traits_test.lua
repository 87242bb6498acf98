-- The jobs on traits, as a user runs them.
local check = require "check"

local function run(contents, options)
  local path = check.scratch("traits.csv", contents)
  return check.shell(("%s --run compare-traits %s %s")
    :format(check.program, check.quote(path), options or ""))
end

local WIDE = "site,oak,ash,elm,yew\nA,3,0,1,0\nB,1,1,0,0\nC,0,0,0,0\nD,2,0,0,5\n"

local function fits(output)
  return assert(output:match("Which prior fits.*"), output)
end

check.test("the prior that made the counts wins, and presences are ranked apart", function()
  seed(1)
  local path, folder = check.scratch("sample.csv"), check.scratch("traits-results")
  traits.negative_binomial { r = 0.5, mass = 10, concentration = 4 }:sample(60):frame():write(path)
  local output, code = run(check.read(path),
    "--index index --trait trait --count count --out " .. check.quote(folder))
  check.equal(code, 0, output)
  check.equal(csv.read(folder .. "/counts-fits.csv").model[1], "beta-negative binomial")
  check.equal(#csv.read(folder .. "/presences-fits.csv"), 4)
  check.contains(check.read(folder .. "/report.html"), "new traits")
end)

check.test("wide, transposed and long tables give the same answers", function()
  local want = fits(run(WIDE))
  check.equal(fits(run('"",oak,ash,elm,yew\n7,3,0,1,0\n2,1,1,0,0\n9,0,0,0,0\n4,2,0,0,5\n')), want)
  check.equal(fits(run("species,A,B,C,D\noak,3,1,0,2\nash,0,1,0,0\nelm,1,0,0,0\nyew,0,0,0,5\n",
    "--transpose")), want)
  check.equal(fits(run("s,t,n\nA,oak,3\nA,elm,1\nB,oak,1\nB,ash,1\nC,oak,0\nD,oak,2\nD,yew,5\n",
    "--index s --trait t --count n")), want)
  check.equal(fits(run((WIDE:gsub(",0", ",")), "--missing-is-zero")), want)
  check.equal(fits(run((WIDE:gsub("\n(%u)", function(id) return "\n" .. id:byte() end)))), want)
end)

check.test("cover is read as presence when asked", function()
  local cover = WIDE:gsub("B,1", "B,0.25")
  check.contains(run(cover), "--presence")
  check.equal(fits(run(cover, "--presence")), fits(run((WIDE:gsub(",[2-9]", ",1")))))
end)

check.test("a winner that misses the rare traits is called out", function()
  local path = check.scratch("even.csv")
  seed(2)
  traits.frequency { theta = array.fill(0.3, 60) }:sample(30):frame("wide"):write(path)
  local output = run(check.read(path)):gsub("%s+", " ")
  check.contains(output, "the data have 0. Its forecasts are likely too high")
  assert(not run(WIDE):find("badly"))
end)

check.test("what is ambiguous or wrong is named", function()
  check.contains(run((WIDE:gsub("B,1", "B,1.5"))), "line 3 has 1.5 for 'oak'")
  check.contains(run((WIDE:gsub("B,1", "B,"))), "--missing-is-zero")
  check.contains(run("x,oak\n1,0\n2,1\n3,1\n4,0\n"), "--index none")
  check.contains(run((WIDE:gsub("yew", "Total"))), "--ignore 'Total'")
  check.contains(run(WIDE .. "Total,6,1,1,5\n"), "line 6 is a total")
  check.contains(run("site,tree\nA,oak\nB,ash\n"), "--trait 'tree'")
  check.contains(run((WIDE:gsub("B,1", "B,inf"))), "line 3 has inf for 'oak'")
  check.contains(run("s,t\nA,oak\nB,Oak.\n", "--header yes --index s --trait t"),
    "'oak' and 'Oak.'")
  check.contains(run("site,oak\nA,0\nB,0\n"), "every count is 0")
end)

check.test("a discount makes the graph sparse", function()
  local folder = check.scratch("graphs")
  local output, code = check.shell(("%s --run graph-growth --edges 20000 --sigma 0,0.8 --out %s")
    :format(check.program, check.quote(folder)))
  check.equal(code, 0, output)
  local graphs = csv.read(folder .. "/graphs.csv")
  assert(graphs.density[1] > 0.1 and graphs.density[2] < 0.001, output)
  assert(graphs.exponent[1] > 1.6 and graphs.exponent[2] < 1.3, output)
end)
