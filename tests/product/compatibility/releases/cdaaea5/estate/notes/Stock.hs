main = putStrLn "No reader knows this language."
