-- The `plot` function, and the method of that name on every value that has a picture.
local core = require "polya.core"

---@class Figure
---@field [integer] any a layer such as {"line", x = xs, y = ys}, or a value that has a picture
---@field title? string
---@field xlabel? string
---@field ylabel? string
---@field xlog? boolean a log scale; points at or below 0 are left out
---@field ylog? boolean
---@field xrange? number[] {low, high}
---@field yrange? number[]
---@field legend? boolean false hides it
---@field panels? any[] figures or values, side by side
---@field columns? integer panels in a row
---@field file? string an SVG, PNG or PDF file; without it, the terminal
---@field width? integer of a file, in pixels
---@field height? integer

---Draws a value or a figure, in the terminal or in an SVG, PNG or PDF file.
---Laws, measures, models, frames, arrays and labels have a natural picture. A figure is a list of
---such values and of layers: "line", "steps", "points", "band", "stems", "bars", "histogram",
---"heatmap", "hline", "vline" and "slope".
---```lua
---local x = law.gamma(3, 1):sample(500)
---plot{{"histogram", x = x, label = "draws"}, {law.gamma(3, 1), label = "law"}, xlabel = "x"}
---```
---@param what Figure|any
---@param path? string the file, whose ending gives the format
local function plot(what, path)
  local scene = require("polya.plot.scene").of(what)
  path = path or scene.file
  if path == nil then
    io.stdout:write(require("polya.plot.terminal").render(scene), "\n")
  else
    require("polya.plot.gnuplot").write(scene, path)
  end
end

for _, name in ipairs {
  "array", "matrix", "labels", "tally", "measure", "law", "label_law", "model",
} do
  core.extend(name, { plot = plot })
end

return plot
