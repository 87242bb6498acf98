-- Draws a scene as SVG, PNG or PDF. gnuplot sees no path of the user's, and their text only quoted.
local core = require "polya.core"
local floor_of = require("polya.plot.scene").floor
local words = require "polya.words"

local gnuplot = {}

-- After Okabe and Ito's colours, which colour-blind readers can tell apart, and viridis.
local COLORS = {
  "0072B2", "D55E00", "009E73", "CC79A7", "E69F00", "56B4E9", "332288", "8C613C", grey = "777777",
}
local SETTINGS = [[
set encoding utf8
set clip two
set border 3 lc rgb '#555555'
set tics out nomirror scale 0.6 textcolor rgb '#333333'
set grid back lt 1 lc rgb '#E8E8E8' lw 1
set palette defined (0 '#440154', 1 '#3B528B', 2 '#21918C', 3 '#5EC962', 4 '#FDE725')]]

local PIXELS_PER_INCH, CHARACTER_WIDTH, HEAT_CELLS, LONGEST_TEXT = 96, 7.5, 200, 160

---@type table<string, fun(width: integer, height: integer): string>
local terminals = {
  svg = function(width, height)
    local options = "svg size %d,%d dynamic font 'sans-serif,13' background '#FFFFFF'"
    return options:format(width, height)
  end,
  png = function(width, height)
    local options = "pngcairo size %d,%d font 'sans,10' fontscale 2 linewidth 2 pointscale 2 dl 2"
    return options:format(2 * width, 2 * height) -- for dense screens
  end,
  pdf = function(width, height)
    local options = "pdfcairo size %gin,%gin font 'sans,14' linewidth 0.75 pointscale 0.75"
    return options:format(width / PIXELS_PER_INCH, height / PIXELS_PER_INCH)
  end,
}

local ESCAPES = { ["`"] = [[\140]], ["@"] = [[\100]], ["\\"] = [[\134]], ['"'] = [[\"]] }

---gnuplot runs what is in backquotes, so none reaches it. Single quotes would not do: gnuplot 5.4
---ends the string early if the text starts with an apostrophe, even a doubled one.
---@param text any
---@return string
local function quoted(text)
  local line = words.shorten(words.plain(text or ""), LONGEST_TEXT)
  return '"' .. line:gsub('[`@\\"]', ESCAPES) .. '"'
end

---A title on as many lines as it needs.
---@param text? string
---@param width number
---@return string
local function quoted_lines(text, width)
  local lines = {}
  for line in words.wrap(text or "", math.floor(width / CHARACTER_WIDTH) - 8):gmatch("[^\n]+") do
    table.insert(lines, quoted(line))
  end
  return lines[1] and table.concat(lines, '."\\n".', 1, math.min(#lines, 4)) or "''"
end

---Positions go to gnuplot as shares of their axis, so that no size of number upsets it.
---@param along Axis
---@param position number
---@return string
local function share(along, position)
  local limit = 1e4
  return ("%.6f"):format(math.max(-limit, math.min(limit, along:share(position))))
end

---@param along Axis
---@param most integer
---@return string
local function tick_list(along, most)
  local ticks = {}
  for i, tick in ipairs(along:ticks(most)) do
    local format = words.shorten(words.plain(tick.text), 24):gsub("%%", "%%%%")
    ticks[i] = quoted(format) .. " " .. share(along, tick.at)
  end
  return "(" .. table.concat(ticks, ", ") .. ")"
end

---@param mark Mark
---@param panel Panel
---@return string[]
local function data_rows(mark, panel)
  local rows, floor = {}, share(panel.y, floor_of(panel))
  for i, x in ipairs(mark.x) do
    local y, low = mark.y[i], mark.low and mark.low[i]
    if (x + y + (low or 0)) * 0 ~= 0 then
      rows[i] = ""
    elseif mark.shape == "boxes" then
      local left, right = share(panel.x, x - mark.width / 2), share(panel.x, x + mark.width / 2)
      rows[i] = table.concat({ left, share(panel.y, y), right, floor }, " ")
    else
      local size = mark.sizes and 0.25 + 2.5 * mark.sizes[i]
      local third = low and share(panel.y, low) or size or floor
      rows[i] = share(panel.x, x) .. " " .. share(panel.y, y) .. " " .. third
    end
  end
  return rows
end

---@param mark Mark
---@param panel Panel
---@return string[]
local function heat_rows(mark, panel)
  local rows, x, y = {}, panel.x, panel.y
  for i = 1, HEAT_CELLS do
    local cells, up = {}, y:at((i - 0.5) / HEAT_CELLS)
    for j = 1, HEAT_CELLS do
      local z = mark.height_at(x:at((j - 0.5) / HEAT_CELLS), up)
      cells[j] = z * 0 == 0 and ("%.3f"):format(mark.z:share(z)) or "NaN"
    end
    rows[i] = table.concat(cells, " ")
  end
  return rows
end

---Whether a later line lies on this one, which is then drawn wider so that both show.
---@param mark Mark
---@param panel Panel
---@return boolean
local function is_covered(mark, panel)
  for i = #panel.marks, 1, -1 do
    local other = panel.marks[i]
    if other == mark then break end
    if other.shape == "line" and not other.dashed and other.x == mark.x then
      local gap = core.finite_extent((other.y - mark.y):abs())[2]
      if gap < 0.005 * (panel.y.high - panel.y.low) then return mark.color ~= other.color end
    end
  end
  return false
end

---@param mark Mark
---@param panel Panel
---@return string
local function drawing_style(mark, panel)
  local color = COLORS[mark.color]
  if mark.shape == "heat" then
    return ("matrix using (($1+.5)/%d):(($2+.5)/%d):3 with image"):format(HEAT_CELLS, HEAT_CELLS)
  elseif mark.shape == "band" then
    local style = "using 1:2:3 with filledcurves fs transparent solid 0.22 noborder lc rgb '#%s'"
    return style:format(color)
  elseif mark.shape == "boxes" then
    local style = "using 1:2:1:3:4:2 with boxxyerror fs transparent solid 0.55 border lw 0.6"
    return ("%s lc rgb '#%s'"):format(style, color)
  elseif mark.shape == "stems" then
    local style = "using 1:3:(0):($2-$3) with vectors nohead lw %g lc rgb '#%s'"
    return style:format(#mark.x > 200 and 1 or 1.6, color)
  elseif mark.shape == "points" then
    local size = #mark.x > 2000 and 0.25 or (#mark.x > 100 or mark.thin) and 0.5 or 0.7
    local style = mark.sizes and "1:2:3 with points ps variable" or "1:2 with points ps " .. size
    return ("using %s pt 7 lc rgb '#%s%s'"):format(style, #mark.x > 30 and "50" or "00", color)
  end
  local style = "using 1:2 with %s lw %g dt %s lc rgb '#%s'"
  local with = #mark.x == 1 and "points pt 7" or "lines"
  local width = mark.thin and 1.1 or is_covered(mark, panel) and 5.5 or 2.2
  return style:format(with, width, mark.dashed and "(6,5)" or "solid", color)
end

---Points on a mark, as shares of the axes, close enough together that no legend fits between.
---@param mark Mark
---@param panel Panel
---@return number[][]
local function outline(mark, panel)
  local points, pieces = {}, #mark.x > 500 and 3 or 20
  for i, x in ipairs(mark.x) do
    local y = mark.y[i]
    local from_x, from_y = x, mark.low and mark.low[i] or floor_of(panel)
    if mark.shape == "line" or mark.shape == "points" then
      local previous = mark.shape == "line" and math.max(i - 1, 1) or i
      from_x, from_y = mark.x[previous], mark.y[previous]
    end
    for k = 0, mark.shape == "points" and 0 or pieces do
      local across, up = x + (from_x - x) * k / pieces, y + (from_y - y) * k / pieces
      table.insert(points, { panel.x:share(across), panel.y:share(up) })
    end
  end
  return points
end

---The first corner that no mark crosses, or else below the panel.
---@param panel Panel
---@param width number
---@param height number
---@return string
local function legend_place(panel, width, height)
  local longest = 0
  for _, mark in ipairs(panel.legend) do longest = math.max(longest, #tostring(mark.label)) end
  local wide = (CHARACTER_WIDTH * longest + 60) / (width - 90)
  local tall = (20 * #panel.legend + 15) / (height - 100)
  local crossed = {}
  for _, mark in ipairs(panel.heat and {} or panel.marks) do
    for _, point in ipairs(outline(mark, panel)) do
      for corner = 0, 3 do
        local x = corner % 2 == 0 and 1 - point[1] or point[1]
        local y = corner < 2 and 1 - point[2] or point[2]
        crossed[corner + 1] = crossed[corner + 1] or x > 0 and x < wide and y > 0 and y < tall
      end
    end
  end
  for corner, name in ipairs { "top right", "top left", "bottom right", "bottom left" } do
    local is_free = crossed[corner] == false and wide < 0.8 and tall < 0.8
    if is_free then return "inside vertical height 0 " .. name end
  end
  return "bmargin center horizontal height 0.7"
end

---@param along Axis
---@param width number
---@return string
local function tick_slant(along, width)
  local longest = 0
  for _, name in ipairs(along.categories or {}) do longest = math.max(longest, #name) end
  local crowded = (longest + 1) * CHARACTER_WIDTH * #(along.categories or {}) > width - 90
  return crowded and "rotate by 45 right" or "norotate center"
end

---How many ticks to ask of a horizontal axis, so that long numbers do not run together.
---@param along Axis
---@param length number of the axis itself, in pixels
---@return integer
local function ticks_that_fit(along, length)
  for most = math.floor(length / 60), 3, -1 do
    local ticks, fits = along:ticks(most), true
    for i = 2, #ticks do
      local needed = ((#ticks[i - 1].text + #ticks[i].text) / 2 + 1.5) * CHARACTER_WIDTH
      fits = fits and (along:share(ticks[i].at) - along:share(ticks[i - 1].at)) * length >= needed
    end
    if fits then return most end
  end
  return 3
end

---@param script string[]
---@param panel Panel
---@param width number
---@param height number
local function add_axes(script, panel, width, height)
  local function add(command, ...) table.insert(script, command:format(...)) end
  add("set xrange [0:1]; set yrange [0:1]; set cbrange [0:1]")
  add("set title %s", quoted_lines(panel.title, math.max(width, 200)))
  add("set xlabel %s", quoted(panel.x.label))
  add("set ylabel %s", quoted(panel.y.label))
  local most = ticks_that_fit(panel.x, width - (panel.heat and 190 or 90))
  add("set xtics %s %s", tick_slant(panel.x, width), tick_list(panel.x, most))
  add("set ytics %s", tick_list(panel.y, math.max(3, height // 48)))
  add("set grid %s ytics", panel.x.categories and "noxtics" or "xtics")
  add("set rmargin %s", panel.heat and "9" or "3")
  if panel.heat then
    add("set cbtics %s", tick_list(panel.heat.z, math.max(3, height // 70)))
    add("set cblabel %s offset 1.5, 0", quoted(panel.heat.z.label))
  end
  if #panel.legend == 0 then return add("unset key") end
  add("set key %s Left reverse samplen 2 spacing 1.15", legend_place(panel, width, height))
end

---@param script string[]
---@param panel Panel
local function add_marks(script, panel)
  local plots = { "-1 notitle" } -- off the panel, so that one with no points still has its axes
  for i, mark in ipairs(panel.marks) do
    local rows = table.concat((mark.shape == "heat" and heat_rows or data_rows)(mark, panel), "\n")
    if rows:find("%d") then
      table.insert(script, ("$mark%d << END\n"):format(i) .. rows .. "\nEND")
      local title = quoted(mark.label)
      table.insert(plots, ("$mark%d %s title %s"):format(i, drawing_style(mark, panel), title))
    end
    if mark.shape == "stems" and #mark.x <= 200 and rows:find("%d") then
      local heads = "$mark%d using 1:2 with points pt 7 ps 0.45 lc rgb '#%s' notitle"
      table.insert(plots, heads:format(i, COLORS[mark.color]))
    end
  end
  table.insert(script, "plot " .. table.concat(plots, ", "))
end

---@param scene Scene
---@param format string
---@return string
local function script_of(scene, format)
  local rows, several = math.ceil(#scene.panels / scene.columns), #scene.panels > 1
  local width = scene.width or (scene.columns > 1 and 460 * scene.columns or 720)
  local height = scene.height or (several and 340 * rows + (scene.title and 30 or 0) or 440)
  local script = { "set terminal " .. terminals[format](width, height) .. " noenhanced", SETTINGS }
  if several or scene.title then
    local title = scene.title and "title " .. quoted(scene.title) .. " noenhanced" or ""
    table.insert(script, ("set multiplot layout %d,%d %s"):format(rows, scene.columns, title))
  end
  for _, panel in ipairs(scene.panels) do
    add_axes(script, panel, width / scene.columns, height / rows)
    add_marks(script, panel)
  end
  return table.concat(script, "\n") .. "\nunset multiplot\n"
end

---A path for a scratch file, which goes when its variable is closed.
---@return {path: string}
local function scratch()
  local path = os.tmpname()
  return setmetatable({ path = path }, { __close = function() os.remove(path) end })
end

---@param scene Scene
---@param format "svg"|"png"|"pdf"
---@return string picture
function gnuplot.render(scene, format)
  local script <close> = scratch()
  local log <close> = scratch()
  core.write_file(script.path, script_of(scene, format))
  local pipe = assert(io.popen(("gnuplot -d '%s' 2>'%s' </dev/null"):format(script.path, log.path)))
  local picture = pipe:read("a")
  local succeeded, _, code = pipe:close()
  if succeeded then return picture end
  if code == 127 then
    core.raise("plot: a file needs gnuplot, which is not installed (Debian: gnuplot-nox)")
  end
  local file <close> = assert(io.open(log.path))
  return core.raise("plot: gnuplot failed: " .. (file:read("a"):match("([^\n]+)%s*$") or code))
end

---@param scene Scene
---@param path any
function gnuplot.write(scene, path)
  local format = type(path) == "string" and path:lower():match("%.(%a+)$")
  if not terminals[format] then
    core.raise(("plot: the file must end in .svg, .png or .pdf, but is '%s'"):format(path))
  end
  core.write_file(path, gnuplot.render(scene, format --[[@as "svg"]]))
end

return gnuplot
