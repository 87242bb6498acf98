--- Shows the reference for a name or a value.
--- At the prompt, `?name` is short for `help("name")`.
---```lua
---help()                -- every name
---help(ngg)             -- a function or a family
---help(dp{alpha = 1})   -- a value and its methods
---help("model:update")  -- a method; also a metric, or a word to search for
---```
---@param subject? any a value, a name, or a word to search for
local function help(subject)
  print(require("polya.help.lookup")(subject))
end

return help
