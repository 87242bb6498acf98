std = "lua54"
max_line_length = 100
exclude_files = { "build/**" }

-- The standard library sets and reads no globals. Scripts and tests run where polya's names are.
local polya_names = {
  "array", "compare", "crm", "csv", "ddp", "distance", "dp", "frame", "gp", "hdp", "help", "kernel",
  "law", "matrix", "measure", "merging", "mixture", "ngg", "parallel", "plot", "polya", "py",
  "restore", "save", "seed", "sensitivity", "tally", "traits",
}
files["scripts"] = { read_globals = polya_names }
files["tests"] = { read_globals = polya_names }
files["docs"] = { read_globals = polya_names }
