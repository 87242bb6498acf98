--- Shows the reference for a name or a value.
--- At the prompt, `?name` is short for `help("name")`.
---```lua
---help()                -- every name
---help(ngg)             -- a function or a family
---help(dp{alpha = 1})   -- a value and its methods
---help("model:update")  -- a method; also a metric, or a word to search for
---```
---@param ... any a value, a name, a word to search for, or nothing
local function help(...)
  if select("#", ...) > 0 and ... == nil then require("polya.core").raise("help: this is nil") end
  print(require("polya.help.lookup")((...)))
end

return help
