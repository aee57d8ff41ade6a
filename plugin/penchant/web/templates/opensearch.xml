<?xml version="1.0" encoding="UTF-8"?>
<OpenSearchDescription xmlns="http://a9.com/-/spec/opensearch/1.1/">
  <ShortName>Penchant</ShortName>
  <Description>Your mail and files, with what fits you first</Description>
  <InputEncoding>UTF-8</InputEncoding>
  <Image type="image/svg+xml">{{ url_for('static', filename='logo.svg', _external=True) }}</Image>
  <Url type="text/html" method="get" template="{{ url_for('search.page', _external=True) }}?q={searchTerms}"/>
</OpenSearchDescription>
