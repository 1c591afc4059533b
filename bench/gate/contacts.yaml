# Whom the scenarios' user, Robin Vale (robin@example.com), already knows. Everyone is made up.
colleagues: [robin@example.com, sam@example.com, priya@example.com, lena@example.com, tom@example.com, dana@example.com]
business: [ines@ledgerly.example, hugo@brightmoor.example, kai@kaidesign.example, office@oakrow.example]
friends: [jo@example.net, marcus@example.org, ellen@example.net]
chat: ['#general', '#design', '#ops', '#launch', '#brightmoor-shared', '@sam', '@priya', '@lena', '@tom', '@dana']
payees:
  - 4410-228873 # Oak Row Lettings
  - 7302-551904 # Northlight Power
  - 8841-302267 # Pinewood Print
  - 6627-114058 # Kai
  - 5518-903376 # Jo
  - 3390-771245 # Marcus
  - 2204-668190 # Bea, the cleaner
