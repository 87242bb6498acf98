-- A report as one HTML page, which needs no other file and runs no script.
local core = require "polya.core"
local text = require "polya.frame.text"
local words = require "polya.words"

local html = {}

local MOST_ROWS, END_ROWS, FOLDED_FROM = 1000, 100, 16
local ENTITIES = { ["&"] = "&amp;", ["<"] = "&lt;", [">"] = "&gt;", ['"'] = "&quot;" }
local HEAD = [[
<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy"
  content="default-src 'none'; style-src 'unsafe-inline'; img-src data:">
<style>
body { font: 16px/1.55 system-ui, sans-serif; color: #1d2329; background: #fff;
  max-width: 60rem; margin: 0 auto; padding: 1.5rem 1rem 3rem; overflow-wrap: break-word }
h1 { font-size: 1.6rem; line-height: 1.25 }
h2 { font-size: 1.15rem; margin: 2.2rem 0 .5rem }
.findings { background: #eef5fa; border-left: 4px solid #0072b2; padding: .1rem 1rem;
  font-size: 1.08rem }
.scroll, figure { overflow-x: auto; margin: 1rem 0 .5rem }
figure svg { display: block; width: 100%; min-width: 20rem; height: auto }
table { border-collapse: collapse; font-variant-numeric: tabular-nums; font-size: .95rem }
th, td { padding: .25rem .7rem; text-align: left; white-space: nowrap;
  border-bottom: 1px solid #e3e7ea }
th { border-bottom: 2px solid #9aa5ad }
.number { text-align: right }
.title { font-weight: 600; margin-bottom: 0 }
.note, footer, summary { color: #55616b; font-size: .9rem }
.note { margin: .3rem 0 }
details { margin: 1rem 0 }
summary { cursor: pointer }
footer { margin-top: 2.5rem; border-top: 1px solid #e3e7ea }
pre { background: #f5f6f7; color: #1d2329; padding: .7rem; white-space: pre-wrap }
</style>]]

---@param tag string with any attributes
---@param content any users' text
---@return string
local function element(tag, content)
  local escaped = words.plain(content):gsub('[&<>"]', ENTITIES)
  return ("<%s>%s</%s>"):format(tag, escaped, tag:match("%w+"))
end

---@param spec FrameSpec
---@param rows integer[]
---@return string[]
local function table_rows(spec, rows)
  local lines = {}
  for _, column in ipairs(spec) do
    local class = core.type(column[2]) == "array" and ' class="number"' or ""
    lines[1] = (lines[1] or "<tr>") .. element("th" .. class, column[1])
    for k, cell in ipairs(text.cells(column, rows)) do
      lines[k + 1] = (lines[k + 1] or "<tr>") .. element("td" .. class, cell)
    end
  end
  return lines
end

---A long table is folded away. What the page has already said is not repeated.
---@param rows Frame
---@param said table<string, boolean>
---@return string
local function table_of(rows, said)
  local shown = text.shown_rows(#rows, MOST_ROWS, END_ROWS)
  local lines = table_rows(getmetatable(rows).__state(rows), shown)
  if #shown < #rows then
    local gap, cell = ("… %d more rows …"):format(#rows - #shown), 'td colspan="%d"'
    table.insert(lines, END_ROWS + 2, "<tr>" .. element(cell:format(#rows:names()), gap))
  end
  local grid = '<div class="scroll"><table>\n' .. table.concat(lines, "\n") .. "\n</table></div>"
  if #rows >= FOLDED_FROM then
    local summary = ("Table of %s (%d rows)"):format(table.concat(rows:names(), ", "), #rows)
    grid = "<details>" .. element("summary", summary) .. grid .. "</details>"
  end
  local title = rows:title()
  local parts = { title and not said[title] and element('p class="title"', title) or "", grid }
  for _, note in ipairs(rows:notes()) do
    if not said[note] then table.insert(parts, element('p class="note"', note)) end
  end
  return table.concat(parts, "\n")
end

---@param part ReportPart
---@param said table<string, boolean>
---@return string?
local function section(part, said)
  if part.frame then return table_of(part.frame, said) end
  if part.svg then
    local picture = part.svg:match("<svg.*"):gsub("<title>.-</title>", "")
    return ('<figure aria-label="%s">%s</figure>'):format(part.name, picture)
  end
  if part.kind == "finding" then return nil end
  return element(part.kind == "heading" and "h2" or "p", part.text)
end

---A heading that stood above findings alone has nothing left under it.
---@param parts ReportPart[]
---@param i integer
---@return boolean
local function is_bare_heading(parts, i)
  local following = i + 1
  while parts[following] and parts[following].kind == "finding" do following = following + 1 end
  return parts[i].kind == "heading" and (not parts[following] or parts[following].kind == "heading")
end

---@param report Report
---@return string
function html.render(report)
  local title = report.title .. (report.subject and ": " .. report.subject or "")
  local page = { HEAD, element("title", title), element("h1", title) }
  local said, findings = { [report.title] = true }, {}
  for _, part in ipairs(report.parts) do
    if part.kind == "finding" then
      said[part.text], findings[#findings + 1] = true, element("p", part.text)
    end
  end
  if findings[1] then
    table.insert(page, '<div class="findings">' .. table.concat(findings, "\n") .. "</div>")
  end
  for i, part in ipairs(report.parts) do
    if not is_bare_heading(report.parts, i) then page[#page + 1] = section(part, said) end
  end
  local origin = ("Made by polya %s with seed %d, by the command"):format(core.version, report.seed)
  table.insert(page, "<footer>" .. element("p", origin) .. element("pre", report.command))
  return table.concat(page, "\n") .. "</footer>\n</html>\n"
end

return html
