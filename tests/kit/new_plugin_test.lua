-- new-plugin, and the guide to plugins, followed outside the tree.
local check = require "check"
local kit = require "kit.kit"

check.test("the template builds without a warning, and passes its tests", function()
  check.contains(kit.run("polya --run new-plugin mine"), "make -C mine test")
  local output = kit.run("make -C mine test")
  check.equal(output:find("warning"), nil, output)
  check.contains(output, "mine_test.lua passed")
  check.contains(output, " 0 failed")
end)

check.test("it loads by option or by path, with help, and never from the current folder", function()
  check.contains(kit.run("polya --plugin mine/mine.so -e 'help(mine)'"), "the concentration")
  local evidence = [[-e 'print(("%.9f"):format(NAME{alpha = 3}:fit{1, 1, 1, 2}:log_evidence()))']]
  check.equal(kit.run("POLYA_PLUGIN_PATH=mine polya " .. evidence:gsub("NAME", "mine")),
    kit.run("polya " .. evidence:gsub("NAME", "dp")))
  check.equal(kit.run("cd mine && POLYA_PLUGIN_PATH=: polya -e 'print(mine)'"), "nil\n")
end)

check.test("its parameters complete at the prompt", function()
  local code = [[io.write(table.concat(require "polya.prompt.complete"("mine{al", "al")))]]
  check.contains(kit.run("polya --plugin mine/mine.so -e " .. check.quote(code)), "alpha")
end)

check.test("it refuses bad names, and overwrites nothing", function()
  local source = check.scratch("mine/mine.c", "my work")
  for name, cause in pairs({
    mine = "already exists", dp = "already taken", string = "already taken",
    ["end"] = "cannot name", ["my-prior"] = "cannot name", ["../up"] = "cannot name",
  }) do
    local output, code = kit.shell("polya --run new-plugin " .. name)
    check.contains(output, cause)
    check.equal(code, 1)
  end
  check.equal(check.read(source), "my work")
end)

check.test("Gnedin's prior builds from the page, and works in compare and merging", function()
  local source = kit.blocks("c")[1]
  check.equal(select(2, source:gsub("\n", "")) < 100, true, "under 100 lines")
  kit.run("polya --run new-plugin gnedin")
  check.scratch("gnedin/gnedin.c", source)
  check.scratch("gnedin/gnedin_test.lua", kit.blocks("lua gnedin/gnedin_test.lua")[1])
  local output = kit.run("make -C gnedin test")
  check.contains(output, " 0 failed")
  check.contains(output, "distance")
end)

-- Given K species with uniform Dirichlet weights, one partition has the probability
-- K! / (K - k)! (K - 1)! / (K + n - 1)! times the sizes' factorials; K has Sibuya's law.
check.test("its evidence is that of the mixture over the number of species", function()
  local gamma, sum, chance = 0.9, 0, 0.9
  for species = 1, 2e5 do
    local given = 12 * (species - 1) * (species - 2)
    for i = 1, 5 do given = given / (species + i) end
    sum, chance = sum + chance * given, chance * (species - gamma) / (species + 1)
  end
  local code = "io.write(gnedin{gamma = 0.9}:update(tally.counts{3, 2, 1}):log_evidence())"
  local evidence = kit.run("polya --plugin gnedin/gnedin.so -e " .. check.quote(code))
  check.close(tonumber(evidence), math.log(sum), 1e-10)
end)

check.test("the man page has every option of --help", function()
  local page = check.read(check.build .. "/share/man/man1/polya.1"):gsub("\\%-", "-")
  local count = 0
  for option in kit.run("polya --help"):gmatch("\n +(%-%-?%a+)") do
    count = count + 1
    local entry = "\n%.B[IR]? [^\n]-" .. option:gsub("%-", "%%-") .. "%f[%A]"
    check.equal(page:find(entry) ~= nil, true, option)
  end
  check.equal(count > 8, true)
end)
