"""The HTTP server: DeepL's and LibreTranslate's APIs and a page, over `Translator`."""
