"""Git trees and the sandbox. Starts every command of the repository or the model."""
