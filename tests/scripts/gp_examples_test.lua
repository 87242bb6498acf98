local check = require "check"

local mcycle = csv.read(polya.data("mcycle.csv"))

local function stream(text, options)
  local command = "%s --run stream-gp %s < %s"
  return check.shell(command:format(check.program, options or "",
    check.quote(check.scratch("in", text))))
end

local function predictions(text, options)
  local output, code = stream(text, options)
  check.equal(code, 0, output)
  return csv.read(check.scratch("out.csv", output))
end

check.test("the recursion of Theorem 4.3 gives the batch posterior", function()
  local folder = check.scratch("sequential")
  local output, code = check.shell(check.program .. " --run sequential-gp --out "
    .. check.quote(folder))
  check.equal(code, 0, output)
  local result = csv.read(folder .. "/posterior.csv")
  local prior = gp { kernel = kernel.rbf { lengthscale = 5, variance = 2000 }, noise_sd = 22 }
  local batch = prior:update(mcycle.times, mcycle.accel):latent(result.time)
  check.equal(#result, 9)
  for i = 1, #result do
    check.close(result.online_mean[i], batch:mean()[i], 1e-10)
    check.close(result.online_sd[i], batch:sd()[i], 1e-10)
  end
end)

check.test("a stream's log densities add up to the evidence", function()
  local result = predictions(check.read(polya.data("mcycle.csv")),
    "--lengthscale 7 --variance 2000 --noise-sd 22")
  local prior = gp { kernel = kernel.matern { lengthscale = 7, variance = 2000 }, noise_sd = 22 }
  check.close(result.log_pdf:sum(), prior:update(mcycle.times, mcycle.accel):log_evidence(), 1e-6)
end)

check.test("a stream of bare values learns their scale", function()
  seed(1)
  local lines, noise = {}, law.normal(0, 50):sample(600)
  for i = 1, 600 do lines[i] = 1e6 + 2000 * math.sin(i / 30) + noise[i] end
  local late = predictions(table.concat(lines, "\n")):slice(301, 600)
  check.close(((late.y - late:column("mean")) / late:column("sd")):sd(), 1, 0.15)
  assert(late:column("sd"):max() < 100)
end)

check.test("a stream reads the usual separators, and names a bad line", function()
  local want = stream("1,2\n2,3\n3,5\n")
  for _, text in ipairs { "\u{FEFF}1, 2\r\n2, 3\r\n\r\n3, 5", "t;y\n1;2\n2;3\n3;5\n",
    ' 1  2\n2 3\n"3" 5\n' } do
    check.equal(stream(text), want)
  end
  check.contains(stream("1,2\n2,high\n"), "line 2")
  check.contains(stream("x,y\nNA,2\n"), "line 2")
  check.contains(stream("x,y\n"), "no rows")
  check.contains(stream("1,234;2\n"), "line 1")
  check.equal(stream("T;Y\n1,5;\u{2212}2,5\n", "--x t --y y"), (stream("1.5,-2.5\n")))
end)

check.test("a stream's columns can be chosen, with dates and gaps", function()
  local text =
    'site,day,"level, cm"\n"a, b",2020-01-01,3\nc,2020-07-02,4\nc,2021-01-01,NA\nc,2019-01-01,5\n'
  local given = " --lengthscale 1 --variance 4 --noise-sd 1"
  local result = predictions(text, "--x day --y 3" .. given)
  local m = gp { kernel = kernel.matern { variance = 4 }, noise_sd = 1 }:update({ 2020, 2020.5 },
    { 3, 4 })
  check.close(result:column("mean")[3], m:predict(2021):mean(), 1e-3)
  check.close(result:column("mean")[4], m:predict(2019):mean(), 1e-3)
  check.contains(stream(text), "--y")
  check.contains(stream(text, "--x dya --y 3"), "did you mean 'day'")
end)
