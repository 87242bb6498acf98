local check = require "check"

local function run(path, options)
  return check.shell(("%s --run compare-priors %s --repeats 3 %s")
    :format(check.program, check.quote(path), options or ""))
end

local function after_first_line(text) return text:match("\n(.*)") end

check.test("the aerobic library gives its published size and fits", function()
  local folder = check.scratch("aerobic")
  local output, code = run(polya.data "naegleria-aerobic.csv", "--spectrum --out " .. folder)
  check.equal(code, 0)
  for _, part in ipairs { "n = 959", "k = 473", "369.15", "0.6685", "306.3", "-2927.26",
    "DP and NGG: the opinions have not merged" } do
    check.contains(output, part)
  end
  check.equal(csv.read(folder .. "/merging.csv").n:max(), 959)
  check.contains(check.read(folder .. "/merging.svg"), "observations, n")
  check.contains(check.read(folder .. "/report.html"), "have not merged")
end)

check.test("every layout and order of the same data gives the same answer", function()
  local want = after_first_line(run(check.scratch("a.csv", "word\nb\nb\nb\nb\na\na\nc\nd\ne\n")))
  check.contains(want, "Pitman-Yor")
  for contents, options in pairs {
    ["word\ne\nb\na\nb\nd\nb\nc\na\nb\n"] = "",
    ["line,word\n1,007\n2,7\n3,7\n4,7\n5,7\n6,007\n7,8\n8,9\n9,10\n"] = "--column WORD",
    ["species,seen\nv,1\nw,4\nx,1\nnone,0\ny,2\nz,1\n"] = "--counts seen",
    ["times,labels\n4,1\n1,3\n2,1\n"] = "--spectrum",
  } do
    check.equal(after_first_line(run(check.scratch("b.csv", contents), options)), want, contents)
  end
end)

check.test("no data, one observation, constant and distinct data all work", function()
  for contents, reason in pairs {
    ["word\n"] = "fewer than two", ["word\na\n"] = "fewer than two",
    ["word\na\na\na\n"] = "every label the same", ["word\na\nb\nc\n"] = "every label distinct",
  } do
    local output, code = run(check.scratch("edge.csv", contents), "--column word")
    check.contains(output, reason)
    check.equal(code, 0, output)
  end
end)

check.test("a file that cannot be read as asked is refused with its cause", function()
  for _, case in ipairs {
    { "site,word\n1,a\n", "", "site, word" },
    { "seen\n3\n-1\n", "--counts seen", "line 3" },
    { "seen\n3\n1.5\n", "--counts seen", "whole number" },
    { "site,word\n1,a\n2,\n3,b\n", "--column word", "line 3" },
    { "labels,times\n5,1\n1,2\n1,7\n", "--spectrum", "first column must be the times" },
  } do
    local output, code = run(check.scratch("bad.csv", case[1]), case[2])
    check.contains(output, case[3])
    assert(code ~= 0)
  end
end)

check.test("measurements are pointed to mixtures", function()
  check.contains(run(polya.data "galaxies.csv"), "compare-mixtures")
end)
