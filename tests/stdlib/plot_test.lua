local check = require "check"
local scene = require "polya.plot.scene"
local terminal = require "polya.plot.terminal"

local function picture(what)
  return terminal.render(scene.of(what))
end

local function mark_of(what)
  return scene.of(what).panels[1].marks[1]
end

local every_layer = {
  { "heatmap", z = { { 1, 2 }, { 3, 0 / 0 } }, zlabel = "height" },
  { "band", low = { 1, 2 }, high = { 2, 3 }, label = "band" },
  { "histogram", x = { 1, 1.5, 2 } }, { "bars", y = { 1, 2 } }, { "stems", y = { 2, 1 } },
  { "line", y = { 1, 0 / 0, 2, 3 }, label = "line" }, { "steps", y = { 1, 2 }, label = "steps" },
  { "points", y = { 1, 2 }, weights = { 1, 4 } }, { law.normal(1, 1), label = "law" },
  { "hline", y = 1 }, { "vline", x = 1 }, { "slope", slope = -1, x = 1, y = 1 },
  xlabel = "across", ylabel = "up",
}

check.test("writes each format", function()
  for ending, signature in pairs { svg = "<svg", PNG = "\x89PNG", pdf = "%PDF" } do
    local path = check.scratch("every." .. ending)
    plot(every_layer, path)
    check.contains(check.read(path):sub(1, 200), signature)
  end
end)

check.test("the terminal has axes and a legend, and no colour in a pipe", function()
  local text = check.shell(check.program .. [[ -e 'plot{{"line", y = {0, 10}, label = "rise"}}']])
  for _, part in ipairs { "10 ┤", " 0 ┤", "⠒⠒⠒ rise" } do check.contains(text, part) end
  check.equal(text:find("\27"), nil)
  check.contains(picture(every_layer), "across")
end)

check.test("each value has its natural picture", function()
  check.equal(mark_of({ 0.5, 1.25, 7 }).shape, "boxes")
  check.equal(mark_of(measure({ 1, 2 }, { 3, 4 })).y, array { 3, 4 })
  check.equal(mark_of(matrix { { 1, 2 }, { 3, 4 } }).y, array { 2, 4 })
  check.equal(mark_of(frame { { "n", { 1, 2 } }, { "d", { 5, 4 } } }).shape, "line")
  check.equal(mark_of(law.mvnormal({ 0, 0 }, { { 1, 0 }, { 0, 1 } })).shape, "heat")
  check.close(mark_of(law.normal(3, 2)).y:max(), 1 / math.sqrt(8 * math.pi), 1e-9)
  check.close(mark_of(law.poisson(2)).y[1], math.exp(-2), 1e-12)
  check.equal(mark_of(dp { alpha = 1 }:update { "a", "a", "b" }).y, array { 0.25, 0.5, 0.25 })
  check.contains(picture { "oak", "ash", "oak" }, "oak │█")
  check.equal(mark_of({ figure = function() return { { "stems", y = { 7 } } } end }).y[1], 7)
end)

check.test("a histogram is a density", function()
  seed(1)
  local mark = mark_of(law.gamma(2, 1):sample(1000))
  check.close(mark.y:sum() * mark.width, 1, 1e-12)
  local heavy = law.cauchy(0, 1):sample(1e5)
  check.close(mark_of(heavy).y:max(), 1 / math.pi, 0.1)
  check.contains(picture(heavy), "values lie outside")
end)

check.test("thinning keeps the extremes of a long line", function()
  seed(1)
  local y = law.cauchy(0, 1):sample(3e5)
  local thinned = mark_of { { "line", y = y } }.y
  assert(#thinned <= 8000)
  check.equal(thinned:max(), y:max())
  check.equal(thinned:min(), y:min())
end)

check.test("odd series still draw", function()
  local panels = {}
  for _, y in ipairs {
    {}, { 5 }, { 0, 0 }, { 0 / 0, 1 / 0 }, { -1, -2 }, { 1e-300, 1e290 }, { 1e15, 1e15 + 1 },
  } do
    for _, kind in ipairs { "line", "steps", "bars", "stems", "histogram" } do
      local layer = kind == "histogram" and { kind, x = y } or { kind, y = y }
      check.contains(picture { layer, xlog = true, ylog = true }, "└")
      table.insert(panels, { layer })
    end
  end
  check.contains(picture { panels = panels }, "└")
  plot({ panels = panels }, check.scratch("odd.svg"))
end)

check.test("text and paths stay text", function()
  local marker = check.scratch("ran")
  local text = ("it's 5%% `touch %s` '\n!touch %s"):format(marker, marker)
  local path = check.scratch("`a'b.svg")
  plot { { "bars", x = { "%s x_1", "\\" }, y = { 1, 2 }, label = text }, title = text, file = path }
  check.equal(io.open(marker), nil)
  check.contains(check.read(path), "it's 5% `touch")
  check.contains(check.read(path), "%s x_1")
  for _, start in ipairs { "'", "''", "\\'", '"', "@x #" } do
    text = ("%s`touch %s`\\"):format(start, marker)
    plot { { "line", y = { 1, 2 }, label = text }, xlabel = text, title = text, file = path }
    check.equal(io.open(marker), nil, start)
    check.contains(check.read(path), "`touch")
  end
end)

check.test("mistakes are named", function()
  check.fails("did you mean 'line'", plot, { { "lien", y = { 1 } } })
  check.fails("did you mean 'xlabel'", plot, { { "line", y = { 1 } }, xlable = "x" })
  check.fails("has 1 numbers, but needs 2", plot, { { "line", x = { 1 }, y = { 1, 2 } } })
  check.fails(".svg, .png or .pdf", plot, { 1, 2 }, "plot.jpg")
  check.fails("has no picture", plot, print)
  local command = ("PATH=/nonexistent %s -e 'plot({1, 2}, [[%s]])'")
  local output = check.shell(command:format(check.program, check.scratch("x.svg")))
  check.contains(output, "needs gnuplot")
end)
