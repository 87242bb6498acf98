-- Reads CSV files into frames.
local core = require "polya.core"
local frame = require "polya.frame"

---Tables in text files. `csv.read` reads one, and a frame's `write` method writes one.
---```lua
---print(csv.read(polya.data("faithful.csv")))
---```
local csv = {}

---@class CsvOptions
---@field separator? string ",", ";", "tab", "|", "space" or "none"; by default from the file
---@field decimal? string "." or ","; by default from the file
---@field header? boolean whether the first row has the names; by default from the file
---@field skip? integer lines to pass over at the top
---@field rows? integer the most rows to read
---@field missing? string|string[] the marks of a missing value, in place of NA and the like
---@field text? boolean keeps every cell as text
---@field quotes? boolean false makes a quote an ordinary character
---@field encoding? string such as "cp1252" or "UTF-16"; by default UTF-8

---A column with no name is named by its position, and a repeated name gets that as an ending.
---@param given any
---@param count integer
---@return string[]
local function distinct_names(given, count)
  local names, taken = {}, {}
  for j = 1, count do
    local name = (given[j] or "") == "" and "column" .. j or given[j]
    while taken[name] do name = name .. "_" .. j end
    names[j], taken[name] = name, true
  end
  return names
end

---Reads a table into a frame, finding its separator, header and decimal mark.
---A column is numbers if all its cells are, and else text; 007 and long ids stay text. An empty
---cell or NA is missing, and an error wherever it is used. What is ambiguous is refused, with its
---line and the option that settles it.
---```lua
---local faithful = csv.read(polya.data("faithful.csv"))
---print(#faithful, faithful.waiting:mean())
---```
---@param path string a file, or "-" for standard input
---@param options? CsvOptions
---@return Frame
function csv.read(path, options)
  local found = core.read_csv(path, options)
  local spec = {
    source = {
      path = path == "-" and "standard input" or path,
      lines = found.lines, doubtful = found.doubtful,
      decimal = found.decimal, decimal_is_sure = found.decimal_is_sure,
    },
  }
  for j, name in ipairs(distinct_names(found.names, #found)) do spec[j] = { name, found[j] } end
  return frame(spec)
end

return csv
